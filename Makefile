.DEFAULT_GOAL := test
include tests/setup/tools.mk

WITH := tests/setup/with-tools
LINT_TOOLS := $(TOOLS)/newest/done collection
LAB_TOOLS := lab-prerequisites $(LINT_TOOLS) $(TOOLS)/prometheus/done

.PHONY: setup lint unit

setup: $(LAB_TOOLS) $(TOOLS)/oldest/done $(TOOLS)/python39/done

lint: $(LINT_TOOLS)
	$(WITH) ruff check
	$(WITH) ruff format --check
	$(WITH) mypy
	$(WITH) ansible-lint --offline

unit: $(LINT_TOOLS)
	$(WITH) pytest tests/unit
