// Boost.Compute's side. It has no histogram, and selects by a predicate in place of flags.

#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>

namespace compute = boost::compute;

compute::command_queue queue;

struct Data {
    compute::vector<unsigned> words, keys, values;

    Data(int len, int is_skewed)
        : words(len, queue.get_context()), keys(len, queue.get_context()), values(len, queue.get_context()) {
        std::vector<unsigned> on_host(len);
        for (int i = 0; i < len; i++) on_host[i] = word_at(i, is_skewed);
        compute::copy(on_host.begin(), on_host.end(), words.begin(), queue);
    }

    void prepare(const std::string &job) {
        if (job.rfind("sort", 0) == 0) compute::copy(words.begin(), words.end(), keys.begin(), queue);
        queue.finish();
    }

    void run(const std::string &job) {
        unsigned total;
        if (job == "sum") compute::reduce(words.begin(), words.end(), &total, queue);
        if (job == "scan") compute::inclusive_scan(words.begin(), words.end(), keys.begin(), queue);
        if (job == "select") compute::copy_if(words.begin(), words.end(), keys.begin(), (compute::lambda::_1 & 1) == 1, queue);
        if (job == "sort") compute::sort(keys.begin(), keys.end(), queue);
        if (job == "sort_by_key") compute::sort_by_key(keys.begin(), keys.end(), values.begin(), queue);
        queue.finish();
    }
};

int main(int, char **arguments) {
    for (const compute::device &device : compute::system::devices()) {
        if (device.name() != arguments[1]) continue;
        queue = compute::command_queue(compute::context(device), device);
        serve<Data>();
        return 0;
    }
    std::cerr << "it cannot find " << arguments[1] << " among " << compute::system::device_count() << " devices" << std::endl;
    return 1;
}
