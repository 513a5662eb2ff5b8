// Included ahead of each C++ rival. At exit it prints by how many bytes the peak resident
// memory grew, as child.py does for Python.
#include <sys/resource.h>

#include <cstdio>
#include <fstream>
#include <string>

static struct PeakGrowth {
    // On Linux getrusage starts from the parent's peak, so /proc comes first.
    static long long peak() {
        std::ifstream status("/proc/self/status");
        for (std::string line; std::getline(status, line);)
            if (line.rfind("VmHWM:", 0) == 0) return std::stoll(line.substr(6)) * 1024;
        rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        return usage.ru_maxrss;  // bytes on macOS
    }
    long long before = peak();
    ~PeakGrowth() { printf("%lld\n", peak() - before); }
} peak_growth;
