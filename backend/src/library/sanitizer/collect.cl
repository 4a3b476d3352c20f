// Makes the gravest finding the fault of a launch, unless a guard has recorded one.
__kernel void collect(__global const ulong *findings, __global ulong *records, ulong start) {
    __global ulong *record = records + start / 8;
    for (int kind = 0; kind < CLASP_FINDINGS && record[0] == 0; kind++)
        for (int word = 0; word < CLASP_FINDING_BYTES / 8; word++) record[word] = findings[kind * (CLASP_FINDING_BYTES / 8) + word];
}
