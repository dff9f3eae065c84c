# Builds the sweep as users build their programs, in four ways, and runs it. The Makefile at the top
# calls this one, and docs/development.md explains the variables.
COMPILERS := $(foreach compiler,gcc clang,$(if $(shell command -v $(compiler)),$(compiler)))
BUILDS = $(COMPILERS:%=%-O2) $(COMPILERS:%=%-native)
FILES = *
CELLS =
THREADS = 2
WORST = 40

FLAGS_O2 = -O2
FLAGS_native = -O3 -march=native
OUT = $(BENCH)/cliffs
PKG_CONFIG = PKG_CONFIG_PATH=$(BENCH)/prefix/lib/pkgconfig pkg-config
SOURCES = $(sort bench/common.c bench/cliffs/sweep.c $(wildcard $(FILES:%=bench/cliffs/%.c)))

.PHONY: sweep
sweep: $(BUILDS:%=link-%)
	@for build in $(BUILDS); do \
		EBB_BLAS=builtin OMP_PROC_BIND=$(if $(filter 1,$(THREADS)),false,true) OMP_NUM_THREADS=$(THREADS) \
			$(OUT)/$$build/sweep $(CELLS) || exit; \
	done >$(OUT)/cells.tsv
	@python3 bench/cliffs/table.py $(WORST) <$(OUT)/cells.tsv

# Takes a build's name, and its command. Where a short loop happens to start would decide its race.
define RULES
$(OUT)/$1/%.o: bench/%.c
	@mkdir -p $$(@D)
	@$2 -falign-functions=64 -Wall -Wextra -Wno-pass-failed -D_GNU_SOURCE -DSWEEP_BUILD='"$1"' -Ibench/cliffs -MMD -MP \
		$$$$($(PKG_CONFIG) --cflags ebbpool) -c $$< -o $$@

.PHONY: link-$1
link-$1: $(SOURCES:bench/%.c=$(OUT)/$1/%.o)
	@$2 $$^ $$$$($(PKG_CONFIG) --libs ebbpool) -ldl -Wl,-rpath,$(BENCH)/prefix/lib -o $(OUT)/$1/sweep
endef

command = $(firstword $1) $(FLAGS_$(lastword $1)) -fopenmp
$(foreach build,$(BUILDS),$(eval $(call RULES,$(build),$(call command,$(subst -, ,$(build))))))
-include $(wildcard $(OUT)/*/*.d $(OUT)/*/cliffs/*.d)
