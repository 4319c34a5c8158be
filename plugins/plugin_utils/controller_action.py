"""Spares a module that runs on the controller the second that packaging it and starting a Python take."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, ClassVar, cast

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.action.normal import ActionModule as ModuleAction

from ..module_utils.entry import run_module
from .plain import plain

Json = dict[str, Any]


class _Call:
    """What run_module needs of a module."""

    def __init__(self, params: Json) -> None:
        self.params = params
        self.result: Json = {}

    def warn(self, warning: str) -> None:
        self.result.setdefault("warnings", []).append(warning)

    def exit_json(self, **result: Any) -> None:
        self.result.update(result)

    def fail_json(self, **result: Any) -> None:
        self.result.update(result, failed=True)


class ControllerAction(ModuleAction):
    """Does the module's work in this process wherever that gives the same result, and else runs the module."""

    options: ClassVar[Mapping[str, Mapping[str, Any]]]
    rules: ClassVar[Mapping[str, Any]] = {}  # such as mutually_exclusive

    def work(self, params: Json) -> Json:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: Json | None = None) -> Json:
        arguments = plain(self._task.args)
        if self._runs_in_a_process_like_this(task_vars or {}) and not self._needs_the_module(arguments):
            checked = ArgumentSpecValidator(self.options, **self.rules).validate(arguments)
            if not checked.error_messages:  # the module has the usual words for them
                call = _Call(checked.validated_parameters)
                run_module(cast("Any", call), lambda: self.work(call.params))
                return call.result
        return dict(super().run(tmp, task_vars))

    def _runs_in_a_process_like_this(self, task_vars: Json) -> bool:
        task, connection = self._task, self._connection
        if connection.transport not in ("local", "ansible.builtin.local") or connection.become:
            return False
        if task.async_val or any(task.environment or []):
            return False
        variables = task_vars["ansible_delegated_vars"][task.delegate_to] if task.delegate_to else task_vars
        python = self._templar.template(variables.get("ansible_python_interpreter", ""))
        return bool(python == task_vars["ansible_playbook_python"])

    def _needs_the_module(self, arguments: Json) -> bool:
        """Only a module masks secrets in its result, and starts in the playbook's folder."""
        return any(
            option.get("no_log")
            or (name == "url" and any(mark in str(arguments[name]) for mark in "@?"))
            or (option.get("type") == "path" and not os.path.isabs(str(arguments[name])))
            for name, option in self.options.items()
            if arguments.get(name) not in (None, "")
        )
