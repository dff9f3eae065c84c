"""A group kernel that breaks a rule is refused everywhere, however it hides the breach."""

from probe import DEVICE, ProbeTest

HELPERS = """
typedef struct { int total; int parts[2]; } tally;
typedef int couple[2];
typedef EBB_LOCAL int *pointer;
typedef struct { int parts; } single;
#define BUMP(x) ((x) += 1)
#define ALL(j) EBB_EACH_ITEM(j)
#define LEAVE_IF(condition) do { if (condition) return; } while (0)
static inline void count(EBB_ARRAY(int64_t, 1) y) { BUMP(ebb_at(y, 0)); }
static inline void count_twice(EBB_ARRAY(int64_t, 1) y) { count(y), count(y); }
static inline int64_t first_of(EBB_ARRAY(int64_t, 1) y) { return ebb_at(y, 0); }
static inline void bump(EBB_LOCAL int *n) { ++*n; }
static inline void bump_through(const pointer n) { ++*n; }
static inline int second_of(EBB_LOCAL int *pair) { return pair[1]; }
static inline int value_of(int unused, EBB_LOCAL const int *n) { return *n; }
"""

WRITES = "writes outside EBB_EACH_ITEM"
ASSIGNS = "`n` is assigned in EBB_EACH_ITEM"

RIGHT = """
int n = 1, pair[2] = {1, 2};
tally t = {0, {0, 0}};
single one = {1};
EBB_PER_ITEM(int, own);
bump(&n), t.parts[1] = (int)first_of(out);
for (int k = 0; k < 2; k++)
    ALL(j) {
        int m = n * k, copy = m++ & n & pair[k] & one.parts;
        EBB_LOCAL const int *either = j ? pair : t.parts;
        EBB_LOCAL const int *seen = &n;
        ebb_mine(own) = value_of(0, &n) + value_of(0, pair) + second_of(pair);
        ebb_mine(own) += *seen + t.parts[k] + sizeof pair;
        for (int n = 0; n < 2; n++)
            BUMP(m), bump(&copy), bump(&ebb_mine(own));
        if (j > 0)
            goto done;
        count_twice(out);
    done:;
    }
"""


class Phases(ProbeTest):
    def test_rules_hold_through_macros_and_helpers(self):
        cases = {
            "BUMP(ebb_at(out, g));": WRITES,
            "count_twice(out);": "`count_twice` " + WRITES,
            "if (g) --(ebb_at(out, 0));": WRITES,
            'printf("once");': WRITES,
            "ALL(j) LEAVE_IF(j);": "`return` would leave",
            "ALL(j) { goto done; } done:;": "`goto` would leave",
            "ALL(j) { ALL(k) {} }": "stands inside another",
            "int n = 0; ALL(j) BUMP(n);": ASSIGNS,
            "int n = 0; ALL(j) bump(&n);": ASSIGNS,
            "int n[2]; ALL(j) bump(n);": ASSIGNS,
            "int n[2][2]; ALL(j) bump(n[j]);": ASSIGNS,
            "int n; ALL(j) bump((pointer)&n);": ASSIGNS,
            "int n; ALL(j) bump_through(&n);": ASSIGNS,
            "int (n) = 0; ALL(j) n++;": ASSIGNS,
            "#if !defined(EBB_ON_DEVICE) && TRACE\n;\n#endif\nint n; ALL(j) n++;": ASSIGNS,
            "couple n; ALL(j) bump(n);": ASSIGNS,
            "int n; struct { EBB_LOCAL int *to; } held = {&n};": "`n` has its address taken",
            "tally n; ALL(j) bump(n.parts);": ASSIGNS,
            "tally n; ALL(j) (n).parts[j]++;": ASSIGNS,
            "int m; EBB_LOCAL int *n = &m; ALL(j) *n = 1;": ASSIGNS,
            "int n = 0; ALL(j) { { int n = 1; } n = 2; }": ASSIGNS,
            "int n = 0; ALL(j) { for (int n = 0; n < 1; n++) {} n *= 2; }": ASSIGNS,
            RIGHT: None,
        }
        definition = "EBB_GROUP_KERNEL(NAME, (g), (2), "
        self.check_each_refused(HELPERS, cases, definition, devices=("cpu", DEVICE))
