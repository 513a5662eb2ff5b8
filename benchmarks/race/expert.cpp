// What a competent contest programmer writes for each workload of rules.py: one thread, no closed forms.
// g++ -O3 -march=native -std=c++20 expert.cpp -o expert;  expert NAME [SIZE]  prints: seconds checksum
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>
using namespace std;
using u8 = uint8_t; using u32 = uint32_t; using u64 = uint64_t; using u128 = unsigned __int128;

struct Random { u64 s; u64 operator()() { return s = s * 48271 % 2147483647; } };
// Open addressing. Keys of 56 bits, with a value 0..254 in the low byte.
struct Table {
    int bits = 16; size_t used = 0; vector<u64> slots = vector<u64>(1 << 16);
    size_t find(u64 key) const {
        size_t i = key * 0x9E3779B97F4A7C15 >> (64 - bits);
        while (slots[i] && slots[i] >> 8 != key) i = (i + 1) & (slots.size() - 1);
        return i;
    }
    int get(u64 key) const { return int(slots[find(key)] & 255) - 1; }
    int put(u64 key, int value) {
        if (2 * ++used > slots.size()) {
            vector<u64> old(size_t(1) << ++bits); old.swap(slots);
            for (u64 s : old) if (s) slots[find(s >> 8)] = s;
        }
        slots[find(key)] = key << 8 | (value + 1);
        return value;
    }
} memo;

u64 divisors(int n) {  // forward from losing cells, with divisors from a sieve
    vector<u8> w(n + 1); vector<int> least(n), ds;
    for (int p = 2; p * p < n; p++) if (!least[p]) for (int m = p * p; m < n; m += p) if (!least[m]) least[m] = p;
    u64 wins = 0;
    for (int a = 1; a < n; a++) {
        if (w[a]) { wins++; continue; }
        w[a + 1] = 1;
        if (a == 1) continue;
        for (int m = 2 * a; m < n; m += a) w[m] = 1;
        ds = {1};
        for (int m = a; m > 1;) {
            int p = least[m] ? least[m] : m; size_t k = ds.size();
            for (int q = 1; m % p == 0; m /= p) { q *= p; for (size_t i = 0; i < k; i++) ds.push_back(ds[i] * q); }
        }
        for (int d : ds) if (a + d < n) w[a + d] = 1;
    }
    return wins;
}
u64 digits(int n) {
    vector<u8> w(n); u64 wins = 0;
    for (int a = 1; a < n; a++) {
        int low = 9, high = 1;
        for (int m = a; m; m /= 10) if (int d = m % 10) low = min(low, d), high = max(high, d);
        wins += w[a] = !w[a - low] || !w[a - high];
    }
    return wins;
}
u64 half(int n) {  // remember the last losing cell
    vector<u8> w(n); u64 wins = 0;
    for (int a = 1, last = 0; a < n; a++) { wins += w[a] = last >= a - a / 2; if (!w[a]) last = a; }
    return wins;
}
u64 transfer(int n) {  // a flag for each line
    vector<u8> anti(2 * n), diagonal(3 * n); u64 wins = 0;
    for (int a = 0; a < n; a++) {
        bool row = false;
        for (int b = 0; a + b < 2 * n - 1; b++) {
            bool win = row || anti[a + b] || diagonal[b - a + n];
            if (!win) row = anti[a + b] = diagonal[b - a + n] = 1;
            wins += win && b < n;
        }
    }
    return wins;
}
u64 pe260(int n) {  // the usual three tables of flags
    int m = n + 1; vector<u8> one(m * m), two(m * m), all(m * m); u64 sum = 0;
    for (int x = 0; x <= n; x++) for (int y = x; y <= n; y++) {
        if (one[x * m + y]) continue;
        for (int z = y; z <= n; z++) {
            if (one[y * m + z] || one[x * m + z] || two[(y - x) * m + z] || two[(z - y) * m + x] ||
                two[(z - x) * m + y] || all[(y - x) * m + z - x]) continue;
            one[x * m + y] = one[y * m + z] = one[x * m + z] = all[(y - x) * m + z - x] = 1;
            two[(y - x) * m + z] = two[(z - y) * m + x] = two[(z - x) * m + y] = 1;
            sum += x + y + z;
            break;
        }
    }
    return sum;
}
u64 wythoff_grundy(int n) {  // a bitset of the values on each line
    size_t words = 3 * n / 64 + 2; vector<u64> row(words), columns(n * words), diagonals(2 * n * words); u64 sum = 0;
    for (int a = 0; a < n; a++) {
        fill(row.begin(), row.end(), 0);
        for (int b = 0; b < n; b++) {
            u64 *c = &columns[b * words], *d = &diagonals[(b - a + n) * words], free; int i = 0;
            while (!(free = ~(row[i] | c[i] | d[i]))) i++;
            u64 bit = free & -free; row[i] |= bit, c[i] |= bit, d[i] |= bit;
            sum += 64 * i + __builtin_ctzll(free);
        }
    }
    return sum;
}
u64 queen_remote(int n) {  // on each line, the quickest loss and the slowest of all
    struct Line { int quickest = 1 << 20, longest = -1; };
    vector<uint16_t> r(size_t(n) * n); vector<Line> columns(n), diagonals(2 * n); u64 sum = 0;
    for (int a = 0; a < n; a++) {
        Line row;
        for (int b = 0; b < n; b++) {
            Line &c = columns[b], &d = diagonals[b - a + n];
            int quickest = min({row.quickest, c.quickest, d.quickest});
            int v = 1 + (quickest < 1 << 20 ? quickest : max({row.longest, c.longest, d.longest}));
            for (Line *l : {&row, &c, &d}) { l->longest = max(l->longest, v); if (v % 2 == 0) l->quickest = min(l->quickest, v); }
            sum += r[size_t(a) * n + b] = v;
        }
    }
    return sum;
}
u64 window_grundy(int n) {  // a count of each value in the window, and a bitset of those present
    vector<uint16_t> g(n); vector<int> count(1 << 16); vector<u64> present(1 << 10); u64 sum = 0;
    for (int a = 1, root = 1, first = 0; a < n; a++) {
        root += (root + 1) * (root + 1) <= a;
        count[g[a - 1]]++, present[g[a - 1] / 64] |= 1ull << g[a - 1] % 64;
        for (; first < a - root; first++) if (!--count[g[first]]) present[g[first] / 64] ^= 1ull << g[first] % 64;
        int i = 0;
        while (!~present[i]) i++;
        sum += g[a] = 64 * i + __builtin_ctzll(~present[i]);
    }
    return sum;
}
u64 splitting(int n) {
    vector<int> g(n), seen(1 << 16, -1); u64 sum = 0;
    for (int a = 0; a < n; a++) {
        for (int take : {2, 7}) for (int l = 0, r = a - take; l <= r; l++, r--) seen[g[l] ^ g[r]] = a;
        while (seen[g[a]] == a) g[a]++;
        sum += g[a];
    }
    return sum;
}
u64 remote_1d(int n) {  // only losing cells read their moves, and they mark forward
    vector<uint16_t> r(n, 65535); u64 sum = 0;
    for (int a = 0; a < n; a++) {
        if (r[a] == 65535) {
            int longest = -1;
            for (int k = 1, t = 1; t <= a; t += ++k) longest = max<int>(longest, r[a - t]);
            uint16_t next = (r[a] = longest + 1) + 1;
            for (int k = 1, t = 1; a + t < n; t += ++k) r[a + t] = min(r[a + t], next);
        }
        sum += r[a];
    }
    return sum;
}
u64 one_or_halve(int n) {
    vector<u8> w(n); u64 sum = 0;
    for (int i = 1; i < n; i++) sum += w[i] = !w[i - 1] | !w[i / 2];
    return sum;
}
u64 add_or_double(int n) {
    vector<uint16_t> r(size_t(n) * n); u64 sum = 0;
    for (int a = n - 1; a > 0; a--) for (int b = n - 1 - a; b > 0; b--) {
        int quickest = 1 << 20, longest = -1;
        auto go = [&](int x, int y) { int v = x + y < n ? r[size_t(x) * n + y] : 0; longest = max(longest, v); if (v % 2 == 0) quickest = min(quickest, v); };
        go(a + 1, b), go(2 * a, b), go(a, b + 1), go(a, 2 * b);
        sum += r[size_t(a) * n + b] = 1 + (quickest < 1 << 20 ? quickest : longest);
    }
    return sum;
}
u64 remote_2d(int n) {
    vector<uint16_t> r(size_t(n) * n); u64 sum = 0;
    for (int a = 0; a < n; a++) for (int b = 0; b < n; b++) {
        int quickest = 1 << 20, longest = -1;
        auto go = [&](int x, int y) { int v = r[size_t(x) * n + y]; longest = max(longest, v); if (v % 2 == 0) quickest = min(quickest, v); };
        if (a) go(a / 2, b);
        if (b) go(a, b / 2);
        if (a >= 1 && b >= 2) go(a - 1, b - 2);
        if (a >= 2 && b >= 1) go(a - 2, b - 1);
        sum += r[size_t(a) * n + b] = 1 + (quickest < 1 << 20 ? quickest : longest);
    }
    return sum;
}
// ---- retrograde analysis with a queue
u64 krk(int n) {  // no symmetry; n <= 16
    struct P { int kx, ky, rx, ry, bx, by; };
    auto id = [&](P p) { return ((((p.kx * n + p.ky) * n + p.rx) * n + p.ry) * n + p.bx) * n + p.by; };
    auto pack = [](P p) { return p.kx | p.ky << 4 | p.rx << 8 | p.ry << 12 | p.bx << 16 | p.by << 20; };
    auto on = [&](int x, int y) { return 0 <= x && x < n && 0 <= y && y < n; };
    auto legal = [&](P p) {
        return on(p.kx, p.ky) && on(p.bx, p.by) && (abs(p.kx - p.bx) > 1 || abs(p.ky - p.by) > 1) && (p.kx != p.rx || p.ky != p.ry);
    };
    auto taken = [](P p) { return p.rx == p.bx && p.ry == p.by; };
    auto check = [&](P p) {
        if (taken(p)) return false;
        if (p.bx == p.rx) return !(p.kx == p.bx && min(p.by, p.ry) < p.ky && p.ky < max(p.by, p.ry));
        if (p.by == p.ry) return !(p.ky == p.by && min(p.bx, p.rx) < p.kx && p.kx < max(p.bx, p.rx));
        return false;
    };
    const int DX[] = {1, -1, 0, 0, 1, 1, -1, -1}, DY[] = {0, 0, 1, -1, 1, -1, 1, -1};
    int cells = n * n * n * n * n * n; vector<u8> left(cells), won(cells); vector<int> lost, next;
    for (int a = 0; a < n * n; a++) for (int b = 0; b < n * n; b++) for (int x = 0; x < n; x++) for (int y = 0; y < n; y++) {
        P p{a / n, a % n, b / n, b % n, x, y};
        if (!legal(p) || taken(p)) continue;
        int moves = 0;
        for (int d = 0; d < 8; d++) { P q = p; q.bx += DX[d], q.by += DY[d]; moves += legal(q) && !check(q); }
        left[id(p)] = moves;
        if (!moves && check(p)) lost.push_back(pack(p));
    }
    u64 sum = 0;
    for (int plies = 1; !lost.empty(); plies += 2, lost.swap(next), next.clear()) for (int s : lost) {
        P p{s & 15, s >> 4 & 15, s >> 8 & 15, s >> 12 & 15, s >> 16 & 15, s >> 20};
        auto win = [&](P w) {
            if (won[id(w)] || check(w)) return;
            won[id(w)] = 1, sum += plies;
            for (int d = 0; d < 8; d++) {
                P q = w; q.bx += DX[d], q.by += DY[d];
                if (legal(q) && !taken(q) && !--left[id(q)]) next.push_back(pack(q));
            }
        };
        for (int d = 0; d < 8; d++) { P q = p; q.kx += DX[d], q.ky += DY[d]; if (legal(q)) win(q); }
        for (int d = 0; d < 4; d++)
            for (P q = p; q.rx += DX[d], q.ry += DY[d], on(q.rx, q.ry) && legal(q) && !taken(q);) win(q);
    }
    return sum;
}
// ---- memoised recursion with early exit, in the rule's own order of moves, with no symmetry
int W, H; u64 full, not_last;
void board(int size) {
    H = size / 10, W = size % 10, full = (1ull << W * H) - 1, not_last = full;
    for (int r = 0; r < H; r++) not_last ^= 1ull << (r * W + W - 1);
}
bool domineering(u64 free, int turn) {  // the turn follows from the board
    u64 moves = turn ? free & free >> 1 & not_last : free & free >> W, shape = turn ? 3 : 1 | 1 << W;
    if (!moves) return false;
    if (int v = memo.get(free); v >= 0) return v;
    for (; moves; moves &= moves - 1) if (!domineering(free ^ (moves & -moves) * shape, !turn)) return memo.put(free, 1);
    return memo.put(free, 0);
}
u64 bottom;
int connect4(u64 mine, u64 all) {  // 0 loss, 1 draw, 2 win
    u64 b = mine ^ all;
    for (int s : {1, H, H + 1, H + 2}) if (u64 m = b & b >> s; m & m >> 2 * s) return 0;
    if (all == full) return 1;
    if (int v = memo.get(mine + all); v >= 0) return v;
    int best = 0;
    for (u64 m = (all + bottom) & full; m && best < 2; m &= m - 1) best = max(best, 2 - connect4(b, all | (m & -m)));
    return memo.put(mine + all, best);
}
vector<u8> dense;
bool pick(u32 free, int need) {
    if (need <= 0) return false;
    u8 &v = dense[free];
    if (v) return v - 1;
    for (u32 m = free; m; m &= m - 1) if (!pick(free ^ (m & -m), need - __builtin_ctz(m) - 1)) return v = 2, true;
    return v = 1, false;
}
struct Bar { u8 r[16]; };
bool chomp(const Bar &b) {  // a bar's number is the path along its edge
    u32 key = 0;
    for (int i = 0; i < H; i++) key |= 1u << (b.r[i] + H - 1 - i);
    u8 &v = dense[key];
    if (v) return v - 1;
    for (int i = 0; i < H; i++) for (int j = !i; j < b.r[i]; j++) {
        Bar c = b;
        for (int k = i; k < H && c.r[k] > j; k++) c.r[k] = j;
        if (!chomp(c)) return v = 2, true;
    }
    return v = 1, false;
}
u64 chomp_rows(int size) {
    H = size / 100, W = size % 100; dense.resize(1ull << (W + H)); u64 sum = 0;
    for (int i = 0; i < H; i++) for (int j = !i; j < W; j++) {
        Bar c{}; for (int k = 0; k < H; k++) c.r[k] = k < i ? W : j;
        if (!chomp(c)) sum += i * W + (H - i) * j;
    }
    return sum;
}
int power3[17];
int tictactoe(u32 mine, u32 theirs, int code, int mark) {
    for (u32 l : {0xF, 0xF0, 0xF00, 0xF000, 0x1111, 0x2222, 0x4444, 0x8888, 0x8421, 0x1248}) if ((theirs & l) == l) return 0;
    u32 free = 0xFFFF ^ mine ^ theirs;
    if (!free) return 1;
    if (dense[code]) return dense[code] - 1;
    int best = 0;
    for (; free && best < 2; free &= free - 1)
        best = max(best, 2 - tictactoe(theirs, mine | (free & -free), code + mark * power3[__builtin_ctz(free)], 3 - mark));
    dense[code] = best + 1;
    return best;
}
u64 zobrist[256];  // a position is hashed to 56 bits, as a contestant would
bool peas(int mine, int theirs, u128 used, u64 hash) {
    u128 moves = ~used & ((u128(2) << mine) - 2);
    if (!moves) return false;
    u64 key = hash ^ zobrist[128 + mine];
    if (int v = memo.get(key); v >= 0) return v;
    for (; moves; moves &= moves - 1) {
        int k = u64(moves) ? __builtin_ctzll(moves) : 64 + __builtin_ctzll(moves >> 64);
        if (!peas(theirs + k, mine - k, used | u128(1) << k, hash ^ zobrist[k])) return memo.put(key, 1);
    }
    return memo.put(key, 0);
}
// ---- fill the table, then look up
u64 loop_2d(int n) {
    vector<u8> w(size_t(n) * n);
    auto lost = [&](int x, int y) { return x >= 0 && y >= 0 && !w[size_t(x) * n + y]; };
    for (int a = 0; a < n; a++) for (int b = 0; b < n; b++)
        w[size_t(a) * n + b] = (a && lost(a / 2, b)) || (b && lost(a, b / 2)) || lost(a - 1, b - 2) || lost(a - 2, b - 1);
    Random r{3}; u64 sum = 0;
    for (int i = 0; i < 100000; i++) { int a = r() % n, b = r() % n; sum += !lost(a, b); }
    return sum;
}
u64 ends(int n) {  // the whole table, which also tells the moves
    size_t m = n + 1; vector<int> row(n), best(m * m);
    for (int k = 0, p = 1; k < n; k++, p = p * 5 % 1009) row[k] = p;
    for (int i = n - 1; i >= 0; i--)
        for (int j = i + 1; j <= n; j++) best[i * m + j] = max(row[i] - best[(i + 1) * m + j], row[j - 1] - best[i * m + j - 1]);
    return best[n];
}

u64 run(string name, int given) {
    auto size = [&](int usual) { return given >= 0 ? given : usual; };
    u64 s = 1;
    for (u64 &z : zobrist) { z = s += 0x9E3779B97F4A7C15; z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9; z = (z ^ z >> 27) * 0x94D049BB133111EB; z >>= 8; }
    if (name == "divisors") return divisors(size(10000000));
    if (name == "digits_str") return digits(size(20000000));
    if (name == "half") return half(size(200000000));
    if (name == "transfer") return transfer(size(12000));
    if (name == "pe260_sorted") return pe260(size(1000));
    if (name == "wythoff_grundy") return wythoff_grundy(size(3000));
    if (name == "queen_remote") return queen_remote(size(6000));
    if (name == "window_grundy") return window_grundy(size(30000000));
    if (name == "splitting") return splitting(size(30000));
    if (name == "remote_1d") return remote_1d(size(2500000));
    if (name == "one_or_halve") return one_or_halve(size(100000000));
    if (name == "add_or_double") return add_or_double(size(5000));
    if (name == "remote_2d") return remote_2d(size(7000));
    if (name == "krk") return krk(size(10));
    if (name == "domineering") return board(size(56)), domineering(full, 0);
    if (name == "connect4") {
        W = size(54) / 10, H = size(54) % 10;
        for (int c = 0; c < W; c++) bottom |= 1ull << c * (H + 1);
        return full = bottom * ((1 << H) - 1), connect4(0, 0);
    }
    if (name == "pick_numbers") { int n = size(23); dense.resize(1ull << n); return pick((1u << n) - 1, n * (n + 1) / 2 * 5 / 7); }
    if (name == "chomp_rows") return chomp_rows(size(1012));
    if (name == "tictactoe") {
        power3[0] = 1; for (int i = 1; i <= 16; i++) power3[i] = 3 * power3[i - 1];
        dense.resize(power3[16]); u32 mine = 0, theirs = 0; int code = 0, mark = 1;
        for (int i = 0; i < size(2); i++) mine |= 1 << i, swap(mine, theirs), code += mark * power3[i], mark = 3 - mark;
        return tictactoe(mine, theirs, code, mark);
    }
    if (name == "peas") return peas(size(60), size(60), 0, 0);
    if (name == "loop_2d") return loop_2d(size(7000));
    if (name == "ends") return ends(size(10000));
    fprintf(stderr, "no workload %s\n", name.c_str()); exit(2);
}
int main(int argc, char **argv) {
    if (argc < 2) return fprintf(stderr, "usage: expert NAME [SIZE]\n"), 2;
    auto start = chrono::steady_clock::now();
    u64 sum = run(argv[1], argc > 2 ? atoi(argv[2]) : -1);
    printf("%.9f %lld\n", chrono::duration<double>(chrono::steady_clock::now() - start).count(), (long long)sum);
}
