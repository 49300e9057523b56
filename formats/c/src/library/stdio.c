// <stdio.h>. Input is any bytes, and may end anywhere. Output is lost. Using a file may fail, but writing
// to a standard stream does not.

// As in glibc, the open files are in a list, so one that is never closed is no leak.
typedef struct stream {
    _Bool is_input, has_ended, has_failed;
    int pushed_back;
    struct stream *next, **link;
} FILE;

static FILE input, output, errors, *open_files;
FILE *const stdin = &input, *const stdout = &output, *const stderr = &errors;

static _Bool is_standard_output(FILE *stream) { return stream == stdout || stream == stderr; }
static _Bool is_file(FILE *stream) { return stream != stdin && !is_standard_output(stream); }
static void require_input(FILE *stream) { __vouch_require(stream == stdin || stream->is_input); }

static _Bool call_fails(void) {
    if (!__vouch_any_bool()) return 0;
    error_number = __vouch_any_byte() + 1;
    return 1;
}

static _Bool transfer_fails(FILE *stream) { return is_file(stream) && call_fails() && (stream->has_failed = 1); }

static _Bool output_fails(FILE *stream) {
    __vouch_require(is_standard_output(stream) || (stream != stdin && !stream->is_input));
    return transfer_fails(stream);
}

FILE *fopen(const char *path, const char *mode) {
    strlen(path);
    __vouch_require(*mode == 'r' || *mode == 'w' || *mode == 'a');
    if (mode[1] == '+' || (mode[1] && mode[2] == '+')) __vouch_unmodelled("opening a file for both reading and writing");
    FILE *file = call_fails() ? 0 : malloc(sizeof *file);
    if (!file) return 0;
    *file = (FILE){.is_input = *mode == 'r', .next = open_files, .link = &open_files};
    if (open_files) open_files->link = &file->next;
    return open_files = file;
}

int fclose(FILE *file) {
    if (!is_file(file)) __vouch_unmodelled("closing a standard stream");
    *file->link = file->next;
    if (file->next) file->next->link = file->link;
    free(file);
    return call_fails() ? EOF : 0;
}

int fgetc(FILE *stream) {
    require_input(stream);
    int pushed_back = stream->pushed_back;
    stream->pushed_back = 0;
    if (pushed_back) return pushed_back - 1;
    if (transfer_fails(stream)) return EOF;
    stream->has_ended |= __vouch_any_bool();
    return stream->has_ended ? EOF : __vouch_any_byte();
}

int getc(FILE *stream) { return fgetc(stream); }
int getchar(void) { return fgetc(stdin); }

int ungetc(int c, FILE *stream) {
    require_input(stream);
    if (c == EOF || stream->pushed_back) return EOF;
    stream->pushed_back = (byte)c + 1;
    return (byte)c;
}

int feof(FILE *stream) { return stream->has_ended && !stream->pushed_back; }
int ferror(FILE *stream) { return stream->has_failed || (stream == stdin && stream->has_ended && __vouch_any_bool()); }
void clearerr(FILE *stream) { stream->has_ended = stream->has_failed = 0; }

int fileno(FILE *stream) {
    if (is_file(stream)) __vouch_unmodelled("the descriptor of a file");
    return stream == stdin ? 0 : stream == stdout ? 1 : 2;
}

int setvbuf(FILE *stream, char *buffer, int mode, size n) { return 0; }
void setbuf(FILE *stream, char *buffer) {}

char *fgets(char *line, int room, FILE *stream) {
    int n = 0, c = 0;
    if (room <= 0) return 0;
    while (n < room - 1 && c != '\n' && (c = fgetc(stream)) != EOF) line[n++] = c;
    if (c == EOF && (!n || !stream->has_ended)) return 0;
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
    if (!write(1, from, each * count)) return 0;
    return output_fails(stream) ? (size)__vouch_any_long() % count : count;
}

int fputc(int c, FILE *stream) { return output_fails(stream) ? EOF : (byte)c; }
int putc(int c, FILE *stream) { return fputc(c, stream); }
int putchar(int c) { return (byte)c; }
int fputs(const char *s, FILE *stream) { return strlen(s), output_fails(stream) ? EOF : 1; }
int puts(const char *s) { return strlen(s) + 1; }
void perror(const char *s) { if (s) strlen(s); }

int fflush(FILE *stream) {
    if (!stream) return open_files && call_fails() ? EOF : 0;
    return is_file(stream) && !stream->is_input && output_fails(stream) ? EOF : 0;
}

int vprintf(const char *format, va_list arguments) { return vsnprintf(0, 0, format, arguments); }

int vfprintf(FILE *stream, const char *format, va_list arguments) {
    int length = vprintf(format, arguments);
    return output_fails(stream) ? EOF : length;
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
    require_input(stream);
    if (transfer_fails(stream)) return EOF;
    int count = 0;
    stream->pushed_back = 0;
    stream->has_ended |= __vouch_any_bool();
    for (; *format; format++) {
        if (*format != '%' || *++format == '%') continue;
        if (__vouch_any_bool()) return count || !stream->has_ended || __vouch_any_bool() ? count : EOF;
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
