import psutil
import stand_in_ollama
from studies import Study, one_query

SCORES = "results/tiny-1b/airports/scores/dq1.parquet"


def test_a_local_run_starts_one_server_and_says_little(tmp_path):
    study = Study(tmp_path, tasks=[one_query()])
    study.env |= stand_in_ollama.install(tmp_path)
    output = study.run(SCORES)

    [(pid, _)] = stand_in_ollama.starts(study.env)
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    # Lines of progress come with the clock, so they are not counted.
    assert len([line for line in output.splitlines() if "%, " not in line]) <= 6, output
    assert "rule ask" in next(tmp_path.glob(".snakemake/log/*.log")).read_text()
    assert "20/20 items" in (study.results / "logs/tiny-1b/airports/dq1.log").read_text()
    assert "rule ask" in study.run(SCORES, "--dry-run", "--forceall")
