// Threads that rename themselves, allocate, read the clock and call the kernel, and a forked child
// that runs another program: `threads SECONDS`.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <random>
#include <regex>
#include <string>
#include <thread>
#include <vector>

using Clock = std::chrono::steady_clock;
volatile double sink;

namespace work {

template <typename Number> [[gnu::noinline]] void sort(std::mt19937 &random) {
    std::vector<Number> numbers(5000);
    std::generate(numbers.begin(), numbers.end(), [&] { return std::sin(random()) * 1000; });
    std::sort(numbers.begin(), numbers.end());
    sink = numbers[0];
}

[[gnu::noinline]] void index(std::mt19937 &random) {
    static const std::regex pattern("(1|2)+[0-9]*7");
    std::map<std::string, int> counts;
    for (int i = 0; i < 500; i++) {
        std::string key = "a key that needs the heap " + std::to_string(random());
        counts[key] += std::regex_search(key, pattern);
    }
    sink = counts.size();
}

[[gnu::noinline]] void read_zeros() {
    std::vector<char> bytes(1 << 20);
    std::ifstream("/dev/zero").read(bytes.data(), bytes.size());
}

[[gnu::noinline]] void watch_clock() {
    for (auto end = Clock::now() + std::chrono::microseconds(300); Clock::now() < end;) {
    }
}

void run(int number, Clock::time_point end) {
    pthread_setname_np(pthread_self(), ("worker " + std::to_string(number)).c_str());
    std::mt19937 random(number);
    while (Clock::now() < end) {
        sort<int>(random);
        sort<double>(random);
        index(random);
        read_zeros();
        watch_clock();
    }
}

} // namespace work

int main(int, char **arguments) {
    auto end = Clock::now() + std::chrono::seconds(std::atoi(arguments[1]));
    if (fork() == 0) {
        work::watch_clock();
        execlp("sh", "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done", nullptr);
        _exit(1);
    }
    std::vector<std::thread> threads;
    for (int number = 0; number < 4; number++) {
        threads.emplace_back(work::run, number, end);
    }
    for (auto &thread : threads) {
        thread.join();
    }
    wait(nullptr);
}
