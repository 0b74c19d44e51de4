import pytest

from support.servers import MAIN_JOBS


@pytest.fixture(params=MAIN_JOBS, ids=lambda job: job.server)
def job(request):
    return request.param
