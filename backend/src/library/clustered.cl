clasp_inline TYPE clasp_NAME_TYPE(TYPE value, uint cluster) {
    uint size = clamp(cluster, 1u, get_max_sub_group_size());
    TYPE result = value;
    for (uint first = 0; first < get_max_sub_group_size(); first += size)
        if (get_sub_group_local_id() - first < size) result = REDUCE(value);
    return result;
}
