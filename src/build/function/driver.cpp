// Calls a solution as LeetCode does. A word after `@` is filled in for the problem.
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
    // A method's own parameter types.
    template <class... A> struct list {};
    template <class R, class C, class... A> static list<A...> parameters(R (C::*)(A...));
    template <class R, class C, class... A> static list<A...> parameters(R (C::*)(A...) const);
    template <class R, class... A> static list<A...> parameters(R (*)(A...));
    @DEDUCTIONS
    template <int N, class L> struct at { using type = void; };
    template <int N, class F, class... A> struct at<N, list<F, A...>> {
        using type = std::conditional_t<N == 0, std::decay_t<F>, typename at<N - 1, list<A...>>::type>;
    };
    template <int N, class L> using nth = typename at<N, L>::type;

    // An argument is read as the type that the method takes, if that can be read, and else as it is declared.
    template <class T, class = void> struct is_readable : std::is_arithmetic<T> {};
    template <class V> struct is_readable<std::string, V> : std::true_type {};
    template <class T, class V> struct is_readable<T *, V> : std::is_class<T> {};
    template <class T, class V> struct is_readable<std::vector<T>, V> : is_readable<T> {};

    // Where a value stands, unless that is before a closing bracket.
    enum : char { alone = 0, last = '\n' };

    std::string input;
    std::size_t place = 0;
    // The nodes of the first tree, which a later argument may name by their values.
    std::vector<void *> tree;

    static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

    char peek() {
        while (is_blank(input[place]) || input[place] == ',') place++;
        return input[place];
    }

    void skip_bracket() { place += peek() != 0; }

    std::string word(char end, bool ends_at_comma = true) {
        std::string text;
        for (peek(); place < input.size(); text += input[place++]) {
            char c = input[place];
            if (is_blank(c) || c == end || (c == ',' && ends_at_comma)) break;
        }
        return text;
    }

    // Of a \u escape, or of two that are the halves of one letter, in UTF-8.
    std::string escaped_letter() {
        auto unit = [&] { return std::strtoul(input.substr((place += 4) - 3, 4).c_str(), nullptr, 16); };
        unsigned long code = unit();
        if (code >> 10 == 0x36 && input.compare(place + 1, 2, "\\u") == 0) {
            place += 2;
            code = 0x10000 + ((code & 0x3ff) << 10) + (unit() & 0x3ff);
        }
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        std::string bytes(1, char((more ? 0xff80 >> more : 0) | code >> 6 * more));
        while (more--) bytes += char(0x80 | (code >> 6 * more & 0x3f));
        return bytes;
    }

    std::string quoted() {
        static const std::string escapes = "ntrbf", meanings = "\n\t\r\b\f";
        std::string text;
        for (place++; place < input.size() && input[place] != '"'; place++) {
            if (input[place] != '\\') text += input[place];
            else if (input[++place] == 'u') text += escaped_letter();
            else if (escapes.find(input[place]) != escapes.npos) text += meanings[escapes.find(input[place])];
            else text += input[place];
        }
        place += place < input.size();
        return text;
    }

    void fill(std::string &text, char end) {
        if (peek() == '"') {
            text = quoted();
        } else if (end == last) {
            text = input.substr(place, input.find('\n', place) - place);
            place += text.size();
            while (!text.empty() && is_blank(text.back())) text.pop_back();
        } else {
            text = word(end, end != alone);
        }
    }

    void fill(char &letter, char end) { letter = (peek() == '"' ? quoted() : word(end))[0]; }

    template <class T> std::enable_if_t<std::is_arithmetic<T>::value> fill(T &number, char end) {
        std::string text = word(end);
        if (text[0] == 't' || text[0] == 'T') number = T(1);
        else if (std::is_floating_point<T>::value) number = T(std::atof(text.c_str()));
        else number = T(std::atoll(text.c_str()));
    }

    template <class T> void fill(std::vector<T> &items, char) {
        char close = peek() == '{' ? '}' : peek() == '[' ? ']' : char(alone);
        long long count = close ? (place++, 0) : read<long long>(alone);
        while (close ? peek() != close && place < input.size() : count-- > 0) items.push_back(read<T>(close));
        if (close) skip_bracket();
    }

    template <class Node> auto fill(Node *&head, char end) -> decltype(void(head->next)) {
        Node **link = &head;
        for (int value : read<std::vector<int>>(end)) link = &(*link = new Node(value))->next;
        *link = nullptr;
    }

    template <class Node> auto fill(Node *&root, char end) -> decltype(void(root->left)) {
        if (peek() != '[' && peek() != '{') {
            std::string value = word(end);
            for (void *node : tree) {
                if (!root && std::to_string(static_cast<Node *>(node)->val) == value) root = static_cast<Node *>(node);
            }
            return;
        }
        std::vector<Node **> links = {&root};
        std::size_t filled = 0;
        bool is_first = tree.empty();
        for (const std::string &value : read<std::vector<std::string>>(end)) {
            if (filled == links.size()) break;
            Node *node = *links[filled++] = value == "null" ? nullptr : new Node(std::atoi(value.c_str()));
            if (!node) continue;
            node->left = node->right = nullptr;
            links.push_back(&node->left);
            links.push_back(&node->right);
            if (is_first) tree.push_back(node);
        }
    }

    template <class Declared, class Own = void, class T = std::conditional_t<is_readable<Own>::value, Own, Declared>>
    T read(char end) {
        T argument{};
        fill(argument, end);
        return argument;
    }

    struct { std::string open, separator, close, empty, quote, yes, no; } notation = {@NOTATION};

    enum form { as_it_is, as_integer, as_double, as_bool };

    std::string joined(const std::vector<std::string> &items) {
        std::string text = notation.open;
        if (text[0] == '#') text = std::to_string(items.size()) + text.substr(1);
        for (const std::string &item : items) text += &item == &items[0] ? item : notation.separator + item;
        return items.empty() ? notation.empty : text + notation.close;
    }

    template <class T> std::enable_if_t<std::is_arithmetic<T>::value, std::string> show(T number, form wanted) {
        if (wanted == as_it_is && std::is_same<T, char>::value) return show(std::string(1, char(number)), wanted);
        if (wanted == as_bool || (wanted == as_it_is && std::is_same<T, bool>::value)) {
            return number != T() ? notation.yes : notation.no;
        }
        if (wanted == as_integer || !std::is_floating_point<T>::value) return std::to_string((long long)number);
        char text[40];
        std::snprintf(text, sizeof text, "%.17g", double(number));
        return text;
    }

    template <class T> using is_text = std::is_constructible<std::string, T>;

    template <class T> std::enable_if_t<is_text<T>::value, std::string> show(const T &result, form) {
        std::string text = notation.quote;
        for (char c : std::string(result)) {
            bool is_escaped = !notation.quote.empty() && (c == '"' || c == '\\' || c == '\n');
            if (is_escaped) text += '\\';
            text += is_escaped && c == '\n' ? 'n' : c;
        }
        return text + notation.quote;
    }

    template <class T, class Item = typename T::value_type>
    std::enable_if_t<!is_text<T>::value, std::string> show(const T &items, form wanted) {
        std::vector<std::string> shown;
        for (const Item &item : items) shown.push_back(show(item, wanted));
        return joined(shown);
    }

    template <class Node> auto show(Node *head, form) -> decltype(void(head->next), std::string()) {
        std::vector<std::string> values;
        for (; head; head = head->next) values.push_back(std::to_string(head->val));
        return joined(values);
    }

    template <class Node> auto show(Node *root, form) -> decltype(void(root->left), std::string()) {
        if (notation.open.empty()) return root ? std::to_string(root->val) : "null";
        std::vector<Node *> nodes = {root};
        std::vector<std::string> values;
        for (std::size_t index = 0; index < nodes.size(); index++) {
            Node *node = nodes[index];
            values.push_back(node ? std::to_string(node->val) : "null");
            if (node) nodes.insert(nodes.end(), {node->left, node->right});
        }
        while (!values.empty() && values.back() == "null") values.pop_back();
        return joined(values);
    }

    // `call` reads the arguments of the method that it is given the name of, and gives the result.
    template <class Call> std::string make_calls(Call call) {
        std::vector<std::string> results, calls = read<std::vector<std::string>>(alone);
        skip_bracket();
        for (const std::string &called : calls) {
            skip_bracket();
            results.push_back(call(called));
            skip_bracket();
        }
        return joined(results);
    }

    std::string result() {
        @CALLS
    }

    void run() {
        static char buffer[1 << 16];
        for (long count; (count = judge_read(0, buffer, sizeof buffer)) > 0;) input.append(buffer, count);
        std::string text = result() + "\n";
        for (long done = 0, count; done < long(text.size()); done += count) {
            count = judge_write(judge_output, text.data() + done, text.size() - done);
            if (count <= 0) std::exit(1);
        }
    }
};

int main() { judge_driver().run(); }
