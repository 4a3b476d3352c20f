// The loop of a peer: reads `JOB POWER IS_SKEWED` lines, and prints the seconds of each.

#include <chrono>
#include <iostream>
#include <memory>
#include <string>

template <class Data> void serve() {
    std::unique_ptr<Data> data;
    std::string job;
    for (int power, is_skewed, last = -1; std::cin >> job >> power >> is_skewed; last = 2 * power + is_skewed) {
        if (2 * power + is_skewed != last) {
            data.reset();
            data.reset(new Data(1 << power, is_skewed));
        }
        std::chrono::duration<double> time;
        for (int round = 0; round < 2; round++) {
            data->prepare(job);
            auto start = std::chrono::steady_clock::now();
            data->run(job);
            time = std::chrono::steady_clock::now() - start;
        }
        std::cout << time.count() << std::endl;
    }
}
