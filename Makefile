.DEFAULT_GOAL := test
include tests/setup/tools.mk

WITH := tests/setup/with-tools
LAB := tests/lab/lab
MOLECULE := molecule test --no-command-borders -s
LINT_TOOLS := $(TOOLS)/newest/done collection
LAB_TOOLS := machine-prerequisites $(LINT_TOOLS) $(TOOLS)/prometheus/done
OLDEST_TOOLS := $(TOOLS)/oldest/done $(TOOLS)/python39/done

# Every folder of tests is a suite. Each has a lab of its own, so they run side by side, the long ones first.
folders = $(sort $(notdir $(patsubst %/,%,$(dir $(wildcard $1)))))
LONG_SUITES := lab-ufm lab-faults lab-verify lab-monitoring scenario-upgrade lab-awx lab-collection lab-secrets \
	scenario-day_two scenario-site scenario-site-oldest
ALL_SUITES := $(addprefix scenario-,$(call folders,molecule/*/molecule.yml)) scenario-site-oldest \
	$(addprefix lab-,$(call folders,tests/integration/*/*.py)) lint \
	$(addprefix tools-,$(call folders,tests/tools/*/*.py) settings-oldest collection-oldest content-oldest) \
	unit unit-oldest
SUITES := $(foreach suite,$(LONG_SUITES),$(filter $(suite),$(ALL_SUITES))) $(filter-out $(LONG_SUITES),$(ALL_SUITES))
RESULTS := build/results
WORKERS := auto
UNIT := pytest --numprocesses=$(WORKERS) --maxprocesses=4 --dist=loadfile
JOBS ?= $(shell echo $$(($$(nproc) + 1)))

.PHONY: bundle content reference setup demo test lint unit unit-oldest

setup: $(LAB_TOOLS) $(OLDEST_TOOLS) $(TOOLS)/packaging/done $(TOOLS)/awx/done

demo: $(LAB_TOOLS)
	@$(WITH) python -m tests.lab.demo $(if $(filter-out 0,$(KEEP)),--keep)

test: setup
	@rm -rf $(RESULTS) && mkdir -p $(RESULTS)
	-@$(MAKE) --no-print-directory --jobs=$(JOBS) --output-sync=target --keep-going $(addprefix timed-,$(SUITES))
	@tests/setup/suites.sh report $(RESULTS) $(SUITES)

# The setup is done, and the other suites fill the cores.
timed-%:
	@tests/setup/suites.sh run $(RESULTS) $* $(MAKE) $(addprefix --assume-old=,$(CHECKS)) WORKERS=0 $*

content: $(LINT_TOOLS)
	$(WITH) python -m content.build

reference: $(LINT_TOOLS)
	$(WITH) python packaging/reference.py

bundle: $(LINT_TOOLS)
	@$(WITH) python packaging/bundle.py $(ARGS)

lint: $(LINT_TOOLS)
	$(WITH) ruff check
	$(WITH) ruff format --check
	$(WITH) mypy
	$(WITH) ansible-lint --offline

unit: $(LINT_TOOLS) $(TOOLS)/prometheus/done debian-packages
	$(WITH) $(UNIT) tests/unit

# The other tests of the content do not involve Ansible, and the dashboards' SDK needs Python 3.11.
OLDEST_UNIT := $(filter-out %/content/ %/__pycache__/,$(wildcard tests/unit/*/)) \
	$(addprefix tests/unit/content/,test_bundle.py test_export.py)

unit-oldest: $(LINT_TOOLS) $(OLDEST_TOOLS) $(TOOLS)/prometheus/done debian-packages
	CORE=oldest $(WITH) $(UNIT) $(OLDEST_UNIT)

tools-packaging: $(TOOLS)/packaging/done $(TOOLS)/oldest/done
tools-awx: $(TOOLS)/awx/done
tools-report: debian-packages
# promtool spends much of its time collecting garbage.
tools-rules: export GOGC := 800
tools-collection: $(TOOLS)/python39/done
tools-content tools-content-oldest tools-rules: $(TOOLS)/prometheus/done

tools-%-oldest: $(LINT_TOOLS) $(OLDEST_TOOLS)
	CORE=oldest $(WITH) pytest tests/tools/$*

tools-%: $(LINT_TOOLS)
	$(WITH) pytest tests/tools/$*

lab-dpf lab-monitoring scenario-slow_job scenario-netris: PARTS := cluster
lab-ufm lab-faults scenario-hostlist scenario-upgrade scenario-day_two: PARTS := hosts
PARTS := hosts,cluster

# One scenario meets Ansible as it comes.
scenario-site: SHORTCUTS :=
SHORTCUTS := ANSIBLE_CALLBACK_PLUGINS=$(CURDIR)/tests/lab/shortcuts

lab-%: $(LAB_TOOLS)
	$(SHORTCUTS) $(LAB) run --parts $(PARTS) -- pytest tests/integration/$*

scenario-%-oldest: $(LAB_TOOLS) $(OLDEST_TOOLS)
	CORE=oldest $(SHORTCUTS) $(LAB) run --parts $(PARTS) -- $(MOLECULE) $*

scenario-%: $(LAB_TOOLS)
	$(SHORTCUTS) $(LAB) run --parts $(PARTS) -- $(MOLECULE) $*

# Not part of `test`. SECONDS is for each of the TARGETS, which run side by side.
.PHONY: fuzz
fuzz: $(LINT_TOOLS) $(TOOLS)/fuzz/done
	@$(WITH) env PYTHONPATH=$(CURDIR):$(CURDIR)/build/collections:$(TOOLS)/fuzz \
		python -m tests.fuzz $(if $(SECONDS),--seconds $(SECONDS)) $(TARGETS)

$(TOOLS)/fuzz/done: tests/fuzz/requirements.txt $(TOOLS)/newest/done
	rm -rf $(@D) && $(WITH) python -m pip install -q --root-user-action=ignore --target $(@D) -r $<
	@touch $@

# Not part of `test`. The seeds that need the cluster start it.
.PHONY: faults
SEEDS := 1-20
faults lab-faults: export LAB_HOSTS := 2
faults: $(LAB_TOOLS)
	@$(SHORTCUTS) $(LAB) run --parts hosts -- python -m tests.integration.faults $(SEEDS)

include tests/benchmarks/bench.mk
