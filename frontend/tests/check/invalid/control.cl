int control(int n) {
    switch (n) {
        case 1 ... 3: continue;
        case 2: return;
    }
    goto inside;
    return ({ inside: n; });
}
