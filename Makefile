.DEFAULT_GOAL := test
include tests/setup/tools.mk

WITH := tests/setup/with-tools
LAB := tests/lab/lab
MOLECULE := molecule test --no-command-borders -s
LINT_TOOLS := $(TOOLS)/newest/done collection
LAB_TOOLS := machine-prerequisites $(LINT_TOOLS) $(TOOLS)/prometheus/done
OLDEST_TOOLS := $(TOOLS)/oldest/done $(TOOLS)/python39/done

# Longest first. Each suite has a lab of its own, so they run side by side.
SUITES := lab-ufm lab-verify lab-monitoring scenario-upgrade lab-awx lab-collection scenario-day_two scenario-site \
	scenario-site-oldest scenario-hostlist scenario-slow_job scenario-netris lab-dpf lab-lab \
	lint unit unit-oldest tools-packaging tools-report tools-answers tools-answers-oldest tools-awx
JOBS ?= $(shell echo $$(($$(nproc) + 1)))

.PHONY: bundle content reference setup demo test lint unit unit-oldest

setup: $(LAB_TOOLS) $(OLDEST_TOOLS) $(TOOLS)/packaging/done

demo: $(LAB_TOOLS)
	@$(WITH) python -m tests.lab.demo $(if $(filter-out 0,$(KEEP)),--keep)

test: setup
	@$(MAKE) --no-print-directory --jobs=$(JOBS) --output-sync=target --keep-going $(SUITES)

content: $(LINT_TOOLS)
	$(WITH) python -m content.build
	$(WITH) python -m content.alert_tables

reference: $(LINT_TOOLS)
	$(WITH) python packaging/reference.py

bundle: $(LINT_TOOLS)
	@$(WITH) python packaging/bundle.py $(ARGS)

lint: $(LINT_TOOLS)
	$(WITH) ruff check
	$(WITH) ruff format --check
	$(WITH) mypy
	$(WITH) ansible-lint --offline

unit: $(LINT_TOOLS) $(TOOLS)/python39/done $(TOOLS)/prometheus/done debian-packages
	$(WITH) pytest tests/unit

# The other tests of the content do not involve Ansible, and the dashboards' SDK needs Python 3.11.
OLDEST_UNIT := $(filter-out %/content/ %/__pycache__/,$(wildcard tests/unit/*/)) \
	$(addprefix tests/unit/content/,test_bundle.py test_export.py test_role.py)

unit-oldest: $(LINT_TOOLS) $(OLDEST_TOOLS) $(TOOLS)/prometheus/done debian-packages
	CORE=oldest $(WITH) pytest $(OLDEST_UNIT)

tools-packaging: $(TOOLS)/packaging/done $(TOOLS)/oldest/done
tools-awx: $(TOOLS)/packaging/done
tools-report: debian-packages

tools-%-oldest: $(LINT_TOOLS) $(OLDEST_TOOLS)
	CORE=oldest $(WITH) pytest tests/tools/$*

tools-%: $(LINT_TOOLS)
	$(WITH) pytest tests/tools/$*

lab-dpf lab-monitoring scenario-slow_job scenario-netris: PARTS := cluster
lab-ufm scenario-hostlist scenario-upgrade scenario-day_two: PARTS := hosts
PARTS := hosts,cluster

lab-%: $(LAB_TOOLS)
	$(LAB) run --parts $(PARTS) -- pytest tests/integration/$*

scenario-%-oldest: $(LAB_TOOLS) $(OLDEST_TOOLS)
	CORE=oldest $(LAB) run --parts $(PARTS) -- $(MOLECULE) $*

scenario-%: $(LAB_TOOLS)
	$(LAB) run --parts $(PARTS) -- $(MOLECULE) $*

# Not part of `test`. SECONDS is for each of the TARGETS, which run side by side.
.PHONY: fuzz
fuzz: $(LINT_TOOLS) $(TOOLS)/fuzz/done
	@$(WITH) env PYTHONPATH=$(CURDIR):$(CURDIR)/build/collections:$(TOOLS)/fuzz \
		python -m tests.fuzz $(if $(SECONDS),--seconds $(SECONDS)) $(TARGETS)

$(TOOLS)/fuzz/done: tests/fuzz/requirements.txt $(TOOLS)/newest/done
	rm -rf $(@D) && $(WITH) python -m pip install -q --root-user-action=ignore --target $(@D) -r $<
	@touch $@
