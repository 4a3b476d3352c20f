void f(int n) {
    n = ({ first: n; }) + ({ goto first; n; });
    goto second;
    n = ({ second: n; });
again:
again:
    goto agian;
}
void head(int n) { while (n) for (; ({ if (n) break; n; });) n--; }
