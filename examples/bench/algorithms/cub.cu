// CUB's side. Its scratch memory is allocated ahead, and it sorts out of place.

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::cerr << cudaGetErrorString(status) << std::endl;
    exit(1);
}

__global__ void generate(unsigned is_skewed, unsigned *words, unsigned char *flags) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    words[i] = word_at(i, is_skewed);
    flags[i] = words[i] & 1;
}

struct Data {
    int len;
    size_t room;
    unsigned *words, *keys, *values, *sorted_values, *result;
    unsigned char *flags, *scratch;

    Data(int len, int is_skewed) : len(len), room(12ul * len + (1 << 24)) {
        for (unsigned **array : {&words, &keys, &values, &sorted_values, &result}) check(cudaMalloc(array, 4ul * len));
        check(cudaMalloc(&flags, len));
        check(cudaMalloc(&scratch, room));
        generate<<<len / 256, 256>>>(is_skewed, words, flags);
    }

    ~Data() {
        for (void *array : std::initializer_list<void *>{words, keys, values, sorted_values, result, flags, scratch}) cudaFree(array);
    }

    void prepare(const std::string &) { check(cudaDeviceSynchronize()); }

    void run(const std::string &job) {
        size_t bytes = room;
        unsigned on_host;
        if (job == "sum") check(cub::DeviceReduce::Sum(scratch, bytes, words, result, len));
        if (job == "scan") check(cub::DeviceScan::InclusiveSum(scratch, bytes, words, keys, len));
        if (job == "select") check(cub::DeviceSelect::Flagged(scratch, bytes, words, flags, keys, result, len));
        if (job == "histogram") check(cub::DeviceHistogram::HistogramEven(scratch, bytes, (unsigned char *)words, result, 257, 0, 256, 4 * len));
        if (job == "sort") check(cub::DeviceRadixSort::SortKeys(scratch, bytes, words, keys, len));
        if (job == "sort_by_key") check(cub::DeviceRadixSort::SortPairs(scratch, bytes, words, keys, values, sorted_values, len));
        if (job == "sum" || job == "select") check(cudaMemcpy(&on_host, result, 4, cudaMemcpyDeviceToHost));
        check(cudaDeviceSynchronize());
    }
};

int main(int, char **arguments) {
    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    if (device.name != std::string(arguments[1])) {
        std::cerr << "it cannot use " << arguments[1] << std::endl;
        return 1;
    }
    serve<Data>();
}
