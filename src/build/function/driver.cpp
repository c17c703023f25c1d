// Calls a solution's method. A word after `@` is filled in for the problem.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <type_traits>
#include <vector>

// <unistd.h> declares names that solutions use for their own variables, such as `link` and `dup`.
#define JUDGE_TEXT(prefix) #prefix
#define JUDGE_SYMBOL(prefix, name) __asm__(JUDGE_TEXT(prefix) name)
#define JUDGE_CALLS(name) JUDGE_SYMBOL(__USER_LABEL_PREFIX__, name)
#ifdef _WIN32
extern "C" int judge_dup(int) JUDGE_CALLS("_dup");
extern "C" int judge_dup2(int, int) JUDGE_CALLS("_dup2");
extern "C" int judge_read(int, void *, unsigned) JUDGE_CALLS("_read");
extern "C" int judge_write(int, const void *, unsigned) JUDGE_CALLS("_write");
#else
#include <sys/syscall.h>
extern "C" int judge_syscall(long, ...) JUDGE_CALLS("syscall");
static int judge_dup(long file) { return judge_syscall(SYS_dup, file); }
#ifdef SYS_dup2
static int judge_dup2(long from, long to) { return judge_syscall(SYS_dup2, from, to); }
#else
static int judge_dup2(long from, long to) { return judge_syscall(SYS_dup3, from, to, 0L); }
#endif
static int judge_read(long file, void *bytes, std::size_t count) { return judge_syscall(SYS_read, file, bytes, count); }
static int judge_write(long file, const void *bytes, std::size_t count) { return judge_syscall(SYS_write, file, bytes, count); }
#endif
static int judge_output;

// Before any constructor of the solution's can print.
__attribute__((constructor(101))) static void judge_divert() {
    judge_output = judge_dup(1);
    judge_dup2(2, 1);
}

struct judge_driver {
    // The method's own parameter types, unless it is overloaded or a template.
    template <class... A> struct list {};
    template <class R, class C, class... A> static list<A...> parameters(R (C::*)(A...));
    template <class R, class C, class... A> static list<A...> parameters(R (C::*)(A...) const);
    template <class R, class... A> static list<A...> parameters(R (*)(A...));
    template <class C> static auto deduce(int) -> decltype(parameters(&C::@METHOD));
    template <class C> static list<> deduce(...);
    template <int N, class L> struct at { using type = void; };
    template <int N, class F, class... A> struct at<N, list<F, A...>> {
        using type = std::conditional_t<N == 0, std::decay_t<F>, typename at<N - 1, list<A...>>::type>;
    };
    template <int N, class L> using nth = typename at<N, L>::type;

    // A number is passed as the kind of number that the method takes.
    template <class Declared, class Own> struct passed {
        using type = std::conditional_t<std::is_arithmetic<Declared>::value && std::is_arithmetic<Own>::value, Own, Declared>;
    };
    template <class Declared, class Own> struct passed<std::vector<Declared>, std::vector<Own>> {
        using type = std::vector<typename passed<Declared, Own>::type>;
    };
    template <class T> struct kind {};

    std::string input;
    std::size_t place = 0;

    static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

    char peek() {
        while (is_blank(input[place]) || input[place] == ',') place++;
        return input[place];
    }

    std::string word(char close, bool ends_at_comma) {
        std::string text;
        for (peek(); place < input.size(); text += input[place++]) {
            char c = input[place];
            if (is_blank(c) || c == close || (c == ',' && ends_at_comma)) break;
        }
        return text;
    }

    long long value(kind<int>, char close, bool) { return std::atoll(word(close, true).c_str()); }
    long long value(kind<long long>, char close, bool) { return value(kind<int>(), close, false); }
    double value(kind<double>, char close, bool) { return std::atof(word(close, true).c_str()); }
    bool value(kind<bool>, char close, bool) { return word(close, true).find_first_of("tT1") == 0; }

    std::string value(kind<std::string>, char close, bool is_last) {
        std::string text;
        if (peek() == '"') {
            for (place++; place < input.size() && input[place] != '"'; place++) {
                bool is_escaped = input[place] == '\\' && place + 1 < input.size();
                place += is_escaped;
                text += is_escaped && input[place] == 'n' ? '\n' : input[place];
            }
            place += place < input.size();
        } else if (is_last) {
            text = input.substr(place, input.find('\n', place) - place);
            while (!text.empty() && is_blank(text.back())) text.pop_back();
        } else {
            text = word(close, close != 0);
        }
        return text;
    }

    template <class Declared, class T> void fill(kind<Declared> declared, T &target, bool is_last) {
        target = value(declared, 0, is_last);
    }

    template <class Declared, class T> void fill(kind<std::vector<Declared>>, std::vector<T> &items, bool) {
        char close = peek() == '{' ? '}' : peek() == '[' ? ']' : 0;
        long long count = close ? (place++, 0) : value(kind<int>(), 0, false);
        while (close ? peek() != close && place < input.size() : count-- > 0) {
            items.push_back(value(kind<Declared>(), close, false));
        }
        place += close && place < input.size();
    }

    template <class Declared, class Own> typename passed<Declared, Own>::type read(bool is_last) {
        typename passed<Declared, Own>::type argument;
        fill(kind<Declared>(), argument, is_last);
        return argument;
    }

    struct { std::string open, separator, close, empty, quote, yes, no; } notation = {@NOTATION};

    std::string show(kind<long long>, long long number) { return std::to_string(number); }
    std::string show(kind<bool>, bool truth) { return truth ? notation.yes : notation.no; }

    std::string show(kind<double>, double number) {
        char text[40];
        std::snprintf(text, sizeof text, "%.17g", number);
        return text;
    }

    template <class T> std::string show(kind<std::string>, const T &result) {
        std::string text = notation.quote;
        for (char c : std::string(result)) {
            bool is_escaped = !notation.quote.empty() && (c == '"' || c == '\\' || c == '\n');
            if (is_escaped) text += '\\';
            text += is_escaped && c == '\n' ? 'n' : c;
        }
        return text + notation.quote;
    }

    template <class Declared, class T> std::string show_array(kind<Declared> declared, const T &items) {
        std::string text, open = notation.open;
        std::size_t count = 0;
        for (const auto &item : items) text += (count++ ? notation.separator : "") + show(declared, item);
        if (open[0] == '#') open = std::to_string(count) + open.substr(1);
        return count ? open + text + notation.close : notation.empty;
    }

    void run() {
        static char buffer[1 << 16];
        for (long count; (count = judge_read(0, buffer, sizeof buffer)) > 0;) input.append(buffer, count);
        using own = decltype(deduce<::@CLASS>(0));
        @READ_ARGUMENTS
        static auto *solution = new ::@CLASS();
        std::string text = @SHOW(kind<@RESULT>(), solution->@METHOD(@ARGUMENTS)) + "\n";
        for (long done = 0, count; done < long(text.size()); done += count) {
            count = judge_write(judge_output, text.data() + done, text.size() - done);
            if (count <= 0) std::exit(1);
        }
    }
};

int main() { judge_driver().run(); }
