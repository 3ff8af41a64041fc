"""Builds mock tools from a case's signatures and results. Each returns the result that matches its arguments."""

import ast
import inspect
from functools import update_wrapper
from typing import Any

from course_utils._internal.json_types import Json
from course_utils.runs.reporting import Tool
from course_utils.tools.mocking import mock_tool

from .cases import EvaluationCase
from .database import run_query
from .matching import matches_pattern


class MockToolSet:
    def __init__(self, case: EvaluationCase) -> None:
        self.case = case
        stubs = [_create_stub(signature, *descriptions) for signature, descriptions in case.tools.items()]
        self.stubs = {stub.__name__: stub for stub in stubs}

    def create_tools(self) -> tuple[Tool, ...]:
        return tuple(self._create_tool(name) for name in self.stubs)

    def parse_call(self, source: str) -> tuple[str, Json]:
        """The tool and the arguments of a call such as `shelf_of('Dune')`."""
        call = ast.parse(source, mode="eval").body
        assert isinstance(call, ast.Call), source
        name = ast.unparse(call.func)
        keyword_arguments = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in call.keywords}
        return name, self._bind_arguments(name, *map(ast.literal_eval, call.args), **keyword_arguments)

    def find_entry(self, name: str, arguments: Json) -> str | None:
        """The key in `results` or `errors` that matches a call. Calls with the same entry are equivalent."""
        try:
            bound_arguments = self._bind_arguments(name, **arguments)
        except TypeError:
            return None
        for entry in [*self.case.results, *self.case.errors]:
            tool, pattern = self.parse_call(entry)
            if tool == name and matches_pattern(bound_arguments, pattern):
                return entry
        return None

    def _bind_arguments(self, name: str, /, *args: Any, **kwargs: Any) -> Json:
        bound = inspect.signature(self.stubs[name]).bind(*args, **kwargs)
        bound.apply_defaults()
        return dict(bound.arguments)

    def _create_tool(self, name: str) -> Tool:
        def get_result(*args: Any, **kwargs: Any) -> Any:
            arguments = self._bind_arguments(name, *args, **kwargs)
            if self.case.database:
                return run_query(self.case.database, *arguments.values())
            entry = self.find_entry(name, arguments)
            if entry is None:
                raise ValueError(f"{name} has nothing for {arguments}.")
            if entry in self.case.errors:
                raise RuntimeError(self.case.errors[entry])
            return self.case.results[entry]

        return mock_tool(update_wrapper(get_result, self.stubs[name]))


def _create_stub(signature: str, description: str, *argument_descriptions: str) -> Tool:
    """An empty function with the signature and the docstring that a learner would have typed."""
    namespace: dict[str, Tool] = {}
    exec(f"def {signature}: ...", {}, namespace)
    (stub,) = namespace.values()
    documented_parameters = zip(inspect.signature(stub).parameters, argument_descriptions, strict=True)
    lines = "".join(f"\n    {name}: {text}" for name, text in documented_parameters)
    stub.__doc__ = f"{description}\n\nArgs:{lines}" if lines else description
    return stub
