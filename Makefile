.DEFAULT_GOAL := test
include tests/setup/tools.mk

WITH := tests/setup/with-tools
LAB := tests/lab/lab
MOLECULE := molecule test --no-command-borders -s
LINT_TOOLS := $(TOOLS)/newest/done collection
LAB_TOOLS := machine-prerequisites $(LINT_TOOLS) $(TOOLS)/prometheus/done
OLDEST_TOOLS := $(TOOLS)/oldest/done $(TOOLS)/python39/done

# Longest first. Each suite has a lab of its own, so they run side by side.
SUITES := scenario-site scenario-upgrade scenario-day_two scenario-site-oldest scenario-hostlist lab-collection lab-monitoring lab-ufm lab-dpf lab-lab \
	lint unit unit-oldest
JOBS ?= $(shell echo $$(($$(nproc) + 1)))

.PHONY: setup demo test lint unit unit-oldest

setup: $(LAB_TOOLS) $(OLDEST_TOOLS)

demo: $(LAB_TOOLS)
	@$(WITH) python -m tests.lab.demo $(if $(filter-out 0,$(KEEP)),--keep)

test: setup
	@$(MAKE) --no-print-directory --jobs=$(JOBS) --output-sync=target --keep-going $(SUITES)

lint: $(LINT_TOOLS)
	$(WITH) ruff check
	$(WITH) ruff format --check
	$(WITH) mypy
	$(WITH) ansible-lint --offline

unit: $(LINT_TOOLS) $(TOOLS)/python39/done debian-packages
	$(WITH) pytest tests/unit

unit-oldest: $(LINT_TOOLS) $(OLDEST_TOOLS) debian-packages
	CORE=oldest $(WITH) pytest tests/unit

lab-dpf lab-monitoring: PARTS := cluster
lab-ufm scenario-hostlist scenario-upgrade scenario-day_two: PARTS := hosts
PARTS := hosts,cluster

lab-%: $(LAB_TOOLS)
	$(LAB) run --parts $(PARTS) -- pytest tests/integration/$*

scenario-%-oldest: $(LAB_TOOLS) $(OLDEST_TOOLS)
	CORE=oldest $(LAB) run --parts $(PARTS) -- $(MOLECULE) $*

scenario-%: $(LAB_TOOLS)
	$(LAB) run --parts $(PARTS) -- $(MOLECULE) $*
