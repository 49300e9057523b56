// The printf family, as far as it writes into memory.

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
    for (widest power = 1;; power *= base) {
        count += power <= value;
        if (power > -1ULL / base) return count;
    }
}

// With a constant divisor and few bits, a solver has far less to do.
static size put_digits(char *text, size room, size n, widest value, unsigned base, int count, char ten, _Bool is_wide) {
    for (int left = count; n + 1 < room && left--;) {
        widest rest = base != 10 ? value >> (base == 8 ? 3 : 4) : is_wide ? value / 10 : (unsigned)value / 10;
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
            value = __builtin_va_arg(arguments, void *) ? __vouch_choose_size() | 1 : 0;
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
        n = put_digits(text, room, n, value, base, digits, kind == 'X' ? 'A' : 'a', bytes == 8);
        n = pad(text, room, n, ' ', is_left ? spare : 0);
    }
    if (room) text[n < room ? n : room - 1] = 0;
    return n > -1U / 2 ? -1 : (int)n;
}

int vsprintf(char *text, const char *format, va_list arguments) { return vsnprintf(text, -1, format, arguments); }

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
