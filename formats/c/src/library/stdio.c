// <stdio.h>, for the three standard streams. Input is any bytes, and may end anywhere. Output
// succeeds, and is lost.

typedef struct stream { _Bool has_ended; int pushed_back; } FILE;

static FILE input, output, errors;
FILE *const stdin = &input, *const stdout = &output, *const stderr = &errors;

static void require_output(FILE *stream) { __vouch_require(stream == stdout || stream == stderr); }

int fgetc(FILE *stream) {
    __vouch_require(stream == stdin);
    int pushed_back = input.pushed_back;
    input.pushed_back = 0;
    if (pushed_back) return pushed_back - 1;
    input.has_ended |= __vouch_any_bool();
    return input.has_ended ? EOF : __vouch_any_byte();
}

int getc(FILE *stream) { return fgetc(stream); }
int getchar(void) { return fgetc(stdin); }

int ungetc(int c, FILE *stream) {
    __vouch_require(stream == stdin);
    if (c == EOF || input.pushed_back) return EOF;
    input.pushed_back = (byte)c + 1;
    return (byte)c;
}

int feof(FILE *stream) { return stream->has_ended && !stream->pushed_back; }
int ferror(FILE *stream) { return stream->has_ended && __vouch_any_bool(); }
void clearerr(FILE *stream) { stream->has_ended = 0; }
int fileno(FILE *stream) { return stream == stdin ? 0 : stream == stdout ? 1 : 2; }
int setvbuf(FILE *stream, char *buffer, int mode, size n) { return 0; }
void setbuf(FILE *stream, char *buffer) {}

char *fgets(char *line, int room, FILE *stream) {
    int n = 0, c = 0;
    if (room <= 0) return 0;
    while (n < room - 1 && c != '\n' && (c = fgetc(stream)) != EOF) line[n++] = c;
    if (c == EOF && !n) return 0;
    line[n] = 0;
    return line;
}

char *gets(char *line) {
    size n = 0;
    int c;
    while ((c = getchar()) != EOF && c != '\n') line[n++] = c;
    if (c == EOF && !n) return 0;
    line[n] = 0;
    return line;
}

size fread(byte *to, size each, size count, FILE *stream) {
    size n = 0;
    for (int c; n < each * count && (c = fgetc(stream)) != EOF;) to[n++] = c;
    return each ? n / each : 0;
}

long read(int descriptor, byte *to, size most) {
    if (descriptor != 0) __vouch_unmodelled("reading another file than standard input");
    if (__vouch_any_bool()) return -1;
    size n = 0;
    while (n < most && __vouch_any_bool()) to[n++] = __vouch_any_byte();
    return n;
}

long write(int descriptor, const byte *from, size n) {
    if (descriptor != 1 && descriptor != 2) __vouch_unmodelled("writing another file than standard output");
    if (n) __vouch_touch(from, n);
    return n;
}

size fwrite(const byte *from, size each, size count, FILE *stream) {
    require_output(stream);
    return write(1, from, each * count) ? count : 0;
}

int fputc(int c, FILE *stream) { return require_output(stream), (byte)c; }
int putc(int c, FILE *stream) { return fputc(c, stream); }
int putchar(int c) { return (byte)c; }
int fputs(const char *s, FILE *stream) { return require_output(stream), strlen(s), 1; }
int puts(const char *s) { return strlen(s) + 1; }
void perror(const char *s) { if (s) strlen(s); }
int fflush(FILE *stream) { return 0; }

// Puts a character in the text if there is room for it and a final zero, and gives the new length.
static size put(char *text, size room, size n, char c) {
    if (n + 1 < room) text[n] = c;
    return n + 1;
}

static size pad(char *text, size room, size n, char c, long long count) {
    if (count <= 0) return n;
    if (n + 1 < room) memset(text + n, c, room - 1 - n < (widest)count ? room - 1 - n : count);
    return n + count;
}

static int count_digits(widest value, unsigned base) {
    int count = 0;
    for (widest power = 1; power <= value; power *= base) {
        count++;
        if (power > -1ULL / base) break;
    }
    return count;
}

// With a constant divisor, a solver has far less to do.
static size put_digits(char *text, size room, size n, widest value, unsigned base, int count, char ten) {
    for (int left = count; n + 1 < room && left--;) {
        widest rest = base == 10 ? value / 10 : value >> (base == 8 ? 3 : 4);
        byte digit = value - rest * base;
        put(text, room, n + left, digit < 10 ? '0' + digit : ten + digit - 10);
        value = rest;
    }
    return n + count;
}

int vsnprintf(char *text, size room, const char *format, va_list arguments) {
    size n = 0;
    for (; *format; format++) {
        if (*format != '%' || *++format == '%') {
            n = put(text, room, n, *format);
            continue;
        }
        _Bool is_left = 0, has_zeros = 0, has_prefix = 0;
        char sign = 0;
        for (;; format++)
            if (*format == '-') is_left = 1;
            else if (*format == '0') has_zeros = 1;
            else if (*format == '#') has_prefix = 1;
            else if (*format == '+' || *format == ' ') sign = sign == '+' ? sign : *format;
            else if (*format != '\'') break;
        long long width = 0, precision = -1;
        if (*format == '*') format++, width = __builtin_va_arg(arguments, int);
        else while (isdigit((byte)*format)) width = 10 * width + (*format++ - '0');
        if (width < 0) is_left = 1, width = -width;
        if (*format == '.' && *++format == '*') format++, precision = __builtin_va_arg(arguments, int);
        else if (format[-1] == '.') for (precision = 0; isdigit((byte)*format);) precision = 10 * precision + (*format++ - '0');
        int bytes = sizeof(int);
        for (_Bool is_long = 0;; format++)
            if (*format == 'h') bytes /= 2;
            else if (*format == 'j' || *format == 'q' || *format == 'L' || (*format == 'l' && is_long)) bytes = 8;
            else if (*format == 'l' || *format == 'z' || *format == 't') bytes = sizeof(long), is_long = 1;
            else break;

        char kind = *format;
        if (kind == 'c' || kind == 's') {
            if (bytes != sizeof(int) || format[-1] == 'l') __vouch_unmodelled("printing wide characters");
            char c = kind == 'c' ? __builtin_va_arg(arguments, int) : 0;
            const char *s = kind == 's' ? __builtin_va_arg(arguments, const char *) : 0;
            size length = kind == 's' ? strnlen(s, precision) : 1;
            n = pad(text, room, n, ' ', is_left ? 0 : width - (long long)length);
            if (kind == 'c') put(text, room, n, c);
            else if (n + 1 < room) memcpy(text + n, s, room - 1 - n < length ? room - 1 - n : length);
            n = pad(text, room, n + length, ' ', is_left ? width - (long long)length : 0);
            continue;
        } else if (kind == 'n') {
            if (bytes != sizeof(int)) __vouch_unmodelled("%n with a length");
            *__builtin_va_arg(arguments, int *) = n;
            continue;
        } else if ((kind | 32) == 'f' || (kind | 32) == 'e' || (kind | 32) == 'g' || (kind | 32) == 'a') {
            __vouch_unmodelled("printing floating-point numbers");
        } else if (kind == '$' || kind == 'm') {
            __vouch_unmodelled("this format");
        }

        _Bool is_signed = kind == 'd' || kind == 'i';
        unsigned base = kind == 'o' ? 8 : is_signed || kind == 'u' ? 10 : 16;
        __vouch_require(base != 16 || kind == 'x' || kind == 'X' || kind == 'p');
        widest value;
        if (kind == 'p') {
            // Any number will do for an address.
            value = __builtin_va_arg(arguments, void *) ? (size)__vouch_any_long() | 1 : 0;
            has_prefix = 1;
        } else {
            value = bytes == 8 ? __builtin_va_arg(arguments, widest) : __builtin_va_arg(arguments, unsigned);
            widest mask = -1ULL >> (64 - 8 * bytes);
            value &= mask;
            if (is_signed && value > mask / 2) sign = '-', value = -value & mask;
        }
        if (!is_signed) sign = 0;
        int digits = count_digits(value, base);
        long long least = precision < 0 ? 1 : precision, zeros = least > digits ? least - digits : has_prefix && base == 8;
        has_prefix = has_prefix && base == 16 && value;
        long long spare = width - (!!sign + 2 * has_prefix + zeros + digits);
        if (has_zeros && !is_left && precision < 0 && spare > 0) zeros += spare, spare = 0;
        n = pad(text, room, n, ' ', is_left ? 0 : spare);
        if (sign) n = put(text, room, n, sign);
        if (has_prefix) n = put(text, room, put(text, room, n, '0'), kind == 'X' ? 'X' : 'x');
        n = pad(text, room, n, '0', zeros);
        n = put_digits(text, room, n, value, base, digits, kind == 'X' ? 'A' : 'a');
        n = pad(text, room, n, ' ', is_left ? spare : 0);
    }
    if (room) text[n < room ? n : room - 1] = 0;
    return n > -1U / 2 ? -1 : (int)n;
}

int vsprintf(char *text, const char *format, va_list arguments) { return vsnprintf(text, -1, format, arguments); }
int vprintf(const char *format, va_list arguments) { return vsnprintf(0, 0, format, arguments); }

int vfprintf(FILE *stream, const char *format, va_list arguments) {
    require_output(stream);
    return vprintf(format, arguments);
}

int snprintf(char *text, size room, const char *format, ...) {
    va_list arguments;
    __builtin_va_start(arguments, format);
    return vsnprintf(text, room, format, arguments);
}

int sprintf(char *text, const char *format, ...) {
    va_list arguments;
    __builtin_va_start(arguments, format);
    return vsprintf(text, format, arguments);
}

int printf(const char *format, ...) {
    va_list arguments;
    __builtin_va_start(arguments, format);
    return vprintf(format, arguments);
}

int fprintf(FILE *stream, const char *format, ...) {
    va_list arguments;
    __builtin_va_start(arguments, format);
    return vfprintf(stream, format, arguments);
}

// Any number of the conversions may succeed, each with any value that it can give.
int vfscanf(FILE *stream, const char *format, va_list arguments) {
    __vouch_require(stream == stdin);
    int count = 0;
    for (; *format; format++) {
        if (*format != '%' || *++format == '%') continue;
        if (__vouch_any_bool()) return count || __vouch_any_bool() ? count : EOF;
        _Bool is_kept = *format != '*';
        size width = 0, bytes = sizeof(int);
        for (format += !is_kept; isdigit((byte)*format);) width = 10 * width + (*format++ - '0');
        for (_Bool is_long = 0;; format++)
            if (*format == 'h') bytes /= 2;
            else if (*format == 'j' || (*format == 'l' && is_long)) bytes = 8;
            else if (*format == 'l' || *format == 'z' || *format == 't') bytes = sizeof(long), is_long = 1;
            else break;
        char kind = *format;
        _Bool is_number = kind == 'd' || kind == 'i' || kind == 'u' || kind == 'o' || (kind | 32) == 'x';
        if (is_number ? width : kind != 'c' && kind != 's') __vouch_unmodelled("this conversion of scanf");
        if (!is_kept) continue;
        byte *to = __builtin_va_arg(arguments, byte *);
        if (kind == 's') {
            size n = 0;
            for (byte c = __vouch_any_byte(); !n || (n != width && !isspace(c)); c = __vouch_any_byte()) to[n++] = isspace(c) ? '?' : c;
            to[n] = 0;
        } else {
            for (size n = kind == 'c' ? width + !width : bytes; n--;) to[n] = __vouch_any_byte();
        }
        count++;
    }
    return count;
}

int scanf(const char *format, ...) {
    va_list arguments;
    __builtin_va_start(arguments, format);
    return vfscanf(stdin, format, arguments);
}

int fscanf(FILE *stream, const char *format, ...) {
    va_list arguments;
    __builtin_va_start(arguments, format);
    return vfscanf(stream, format, arguments);
}
