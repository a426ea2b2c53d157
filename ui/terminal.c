#define NCURSES_WIDECHAR 1
#include "terminal.h"

#include "base/text.h"
#include "dlperf/ui.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <term.h>
#include <unistd.h>

enum {
    ESCAPE_DELAY_MS = 25,
    MOST_FAILED_READS = 100,
    CONTROL_L = 0x0c,
    CONTROL_Z = 0x1a,
    COLOUR_SLOTS = 257
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE,  SIGILL, SIGABRT,
                                    SIGHUP,  SIGINT, SIGQUIT, SIGTERM};

static struct {
    SCREEN *screen;
    FILE *keyboard;
    struct sigaction earlier[LENGTH(fatal_signals)];
    short pairs[COLOUR_SLOTS][COLOUR_SLOTS], pair_count;
} terminal;

static void leave_curses(void) {
    if (terminal.screen && !isendwin())
        endwin();
}

static void restore_signals(void) {
    for (size_t i = 0; i < LENGTH(fatal_signals); i++)
        sigaction(fatal_signals[i], &terminal.earlier[i], NULL);
}

static void leave_and_die(int number) {
    restore_signals();
    leave_curses();
    raise(number);
}

static void catch_signals(void) {
    for (size_t i = 0; i < LENGTH(fatal_signals); i++) {
        sigaction(fatal_signals[i], NULL, &terminal.earlier[i]);
        if (terminal.earlier[i].sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = leave_and_die}, NULL);
    }
}

bool ui_check_terminal_type(Error *error) {
    const char *type = getenv("TERM");
    int status;
    if (!type || !*type)
        return error_set(error, "TERM is not set; try TERM=xterm-256color, or use 'dlperf-tui report'");
    if (setupterm(type, STDOUT_FILENO, &status) != OK)
        return error_set(
            error, "unknown terminal type '%s'; try TERM=xterm-256color, or use 'dlperf-tui report'", type);
    bool addressable = cursor_address;
    del_curterm(cur_term);
    return addressable ||
           error_set(
               error,
               "a '%s' terminal cannot move its cursor; try TERM=xterm-256color, or use 'dlperf-tui report'",
               type);
}

static Palette choose_palette(void) {
    const char *no_colour = getenv("NO_COLOR");
    if ((no_colour && *no_colour) || !has_colors() || start_color() != OK || use_default_colors() != OK)
        return PALETTE_MONO;
    /* Direct-colour terminals read 256-colour numbers as shades of blue. */
    return COLORS == 256 ? PALETTE_256 : COLORS >= 8 ? PALETTE_8 : PALETTE_MONO;
}

bool terminal_open(Theme *theme, Key *size, Error *error) {
    if (!ui_check_terminal_type(error))
        return false;
    /* Standard input may have been the trace. */
    terminal.keyboard = !isatty(STDOUT_FILENO) ? NULL
                        : isatty(STDIN_FILENO) ? stdin
                                               : fopen("/dev/tty", "re");
    if (!terminal.keyboard)
        return error_set(error, "this needs a terminal; use 'ssh -t', or 'dlperf-tui report' for text");
    catch_signals(); /* first, or ncurses would install its own, which exit with status 1 */
    terminal.screen = newterm(NULL, stdout, terminal.keyboard);
    if (!terminal.screen) {
        restore_signals();
        return error_set(error, "cannot set up the terminal; use 'dlperf-tui report'");
    }
    atexit(leave_curses);
    raw();
    noecho();
    keypad(stdscr, TRUE);
    leaveok(stdscr, TRUE);
    typeahead(-1);
    curs_set(0);
    mouseinterval(0);
    if (!getenv("ESCDELAY"))
        set_escdelay(ESCAPE_DELAY_MS);
    theme->palette = choose_palette();
    theme->ascii |= !locale_is_utf8();
    *size = (Key){INPUT_RESIZE, COLS, LINES};
    return true;
}

void terminal_close(void) {
    leave_curses();
    restore_signals();
    delscreen(terminal.screen);
    terminal.screen = NULL;
    if (terminal.keyboard != stdin)
        fclose(terminal.keyboard);
}

void terminal_use_mouse(bool on) {
    mousemask(on ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
}

static short pair_for(Style style) {
    short *pair = &terminal.pairs[style.foreground + 1][style.background + 1];
    bool coloured = style.foreground != DEFAULT_COLOUR || style.background != DEFAULT_COLOUR;
    if (!*pair && coloured && terminal.pair_count + 1 < COLOR_PAIRS)
        init_pair(*pair = ++terminal.pair_count, style.foreground, style.background);
    return *pair;
}

void terminal_show(const Canvas *canvas) {
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++) {
            const Cell *cell = &canvas->cells[y * canvas->width + x];
            if (!cell->character)
                continue;
            attr_t attributes = (cell->style.attributes & STYLE_BOLD ? A_BOLD : 0) |
                                (cell->style.attributes & STYLE_UNDERLINE ? A_UNDERLINE : 0) |
                                (cell->style.attributes & STYLE_REVERSE ? A_REVERSE : 0);
            const wchar_t text[] = {(wchar_t)cell->character, (wchar_t)cell->combining, 0};
            cchar_t packed;
            setcchar(&packed, text, attributes, pair_for(cell->style), NULL);
            mvadd_wch(y, x, &packed);
        }
    }
    refresh();
}

static Key read_mouse(void) {
    MEVENT event;
    if (getmouse(&event) != OK)
        return (Key){0};
    uint32_t code = event.bstate & BUTTON1_PRESSED   ? INPUT_CLICK
                    : event.bstate & BUTTON4_PRESSED ? INPUT_WHEEL_UP
                    : event.bstate & BUTTON5_PRESSED ? INPUT_WHEEL_DOWN
                                                     : 0;
    return (Key){code, event.x, event.y};
}

static Key translate_special(wint_t code) {
    static const uint32_t codes[][2] = {
        {KEY_LEFT, INPUT_LEFT},           {KEY_RIGHT, INPUT_RIGHT},   {KEY_UP, INPUT_UP},
        {KEY_DOWN, INPUT_DOWN},           {KEY_PPAGE, INPUT_PAGE_UP}, {KEY_NPAGE, INPUT_PAGE_DOWN},
        {KEY_HOME, INPUT_HOME},           {KEY_END, INPUT_END},       {KEY_ENTER, INPUT_ENTER},
        {KEY_BACKSPACE, INPUT_BACKSPACE}, {KEY_RESIZE, INPUT_RESIZE},
    };
    if (code == KEY_MOUSE)
        return read_mouse();
    for (size_t i = 0; i < LENGTH(codes); i++)
        if (codes[i][0] == code)
            return (Key){codes[i][1], COLS, LINES};
    return (Key){0};
}

/* A sequence that terminfo does not list would otherwise arrive as Esc and a run of commands. */
static Key read_after_escape(void) {
    static const char finals[] = "DCABHF";
    static const uint32_t meanings[] = {INPUT_LEFT, INPUT_RIGHT, INPUT_UP, INPUT_DOWN, INPUT_HOME, INPUT_END};
    nodelay(stdscr, TRUE);
    int next = getch();
    if (next != '[' && next != 'O') {
        if (next != ERR)
            ungetch(next);
        return (Key){.code = INPUT_ESCAPE};
    }
    while ((next = getch()) >= ' ' && next < '@')
        continue;
    const char *known = next > 0 && next < 0x80 ? strchr(finals, next) : NULL;
    return (Key){.code = known ? meanings[known - finals] : 0};
}

static Key translate_character(wint_t code) {
    if (code == CONTROL_Z)
        kill(0, SIGTSTP); /* ncurses leaves the screen, and repaints it afterwards */
    if (code == CONTROL_L)
        clearok(curscr, TRUE);
    if (code == CONTROL_Z || code == CONTROL_L)
        return (Key){0}; /* as keys they would close the help, or a message */
    if (code == INPUT_ESCAPE)
        return read_after_escape();
    return (Key){.code = code == '\r' ? INPUT_ENTER : code == '\b' ? INPUT_BACKSPACE : code};
}

/* ncurses notices a resize only when a read finds nothing. So the signal is held back from that read until
 * the sleep begins, or one that came in between would wait for the next key. */
static int read_character(wint_t *code, bool wait) {
    sigset_t resize, before;
    sigemptyset(&resize);
    sigaddset(&resize, SIGWINCH);
    sigprocmask(SIG_BLOCK, &resize, &before);
    nodelay(stdscr, TRUE);
    int result;
    while ((result = get_wch(code)) == ERR && wait) {
        struct pollfd keyboard = {.fd = fileno(terminal.keyboard), .events = POLLIN};
        if (ppoll(&keyboard, 1, NULL, &before) >= 0 || errno != EINTR) {
            nodelay(stdscr, FALSE); /* for the rest of a character */
            result = get_wch(code);
            break;
        }
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return result;
}

bool terminal_read(Key *key, bool wait) {
    /* After a hang-up every read fails at once. A signal or a stray byte fails only one. */
    for (int failures = 0; failures < MOST_FAILED_READS; failures++) {
        wint_t code;
        int result = read_character(&code, wait);
        if (result != ERR) {
            *key = result == KEY_CODE_YES ? translate_special(code) : translate_character(code);
            return true;
        }
        if (!wait)
            return false;
    }
    *key = (Key){.code = INPUT_HANG_UP};
    return true;
}
