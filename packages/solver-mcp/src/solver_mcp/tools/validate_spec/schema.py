"""What `validate_spec` takes and returns."""

from pydantic import computed_field

from mcp_shared.contract import Outcome, Result, Severity
from mcp_shared.jobs import Job
from solver_mcp.inputs import SpecRequest
from solver_mcp.results import as_older_findings


class ValidateResult(Result):
    @computed_field  # type: ignore[prop-decorator]
    @property
    def valid(self) -> bool:
        return self.outcome is Outcome.OK

    @computed_field  # type: ignore[prop-decorator]
    @property
    def errors(self) -> list[dict[str, str]]:
        return as_older_findings(self.findings_of(Severity.ERROR))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def warnings(self) -> list[dict[str, str]]:
        return as_older_findings(self.findings_of(Severity.WARNING))


VALIDATE = Job("validate", SpecRequest, ValidateResult)
