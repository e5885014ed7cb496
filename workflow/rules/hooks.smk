import sys
import time

from askagain.running.cluster import fetch_for_nodes, ignore_running_ollama, install_for_nodes
from askagain.running.job import RUN_PID, failures_since
from askagain.running.stamps import Recipe
from askagain.running.start import check_services, start_run
from askagain.running.work import must_rerun

STARTED = time.time()
OUR_RULES = {rule.name for rule in workflow.rules if rule.conda_env == ENVIRONMENT}

# On a cluster's node this file is read again, so a job there ends with the Snakemake beside it.
os.environ[RUN_PID] = str(os.getpid())

# No `quiet` setting hides these two lines, which come with every job and bury its progress.
logger.addFilter(lambda record: not str(record.msg).startswith(("Select jobs to", "Execute ")))


def resubmit_preempted_jobs():
    """The executor would wait for ever on a job that Slurm has pre-empted and not requeued."""
    import snakemake_executor_plugin_slurm as slurm

    async def with_preempted_as_cancelled(*arguments):
        states, seconds = await query(*arguments)
        if states:
            states = {job: state.replace("PREEMPTED", "CANCELLED") for job, state in states.items()}
        return states, seconds

    if query := getattr(slurm, "query_job_status", None):
        slurm.query_job_status = with_preempted_as_cancelled


def recipe_of(job):
    params = dict(job.params.items())
    return Recipe(list(map(str, job.input)), list(map(str, job.output)), params)


def rerun_stale_jobs():
    """Snakemake has no trigger for "not made from these settings and contents", so add one."""
    from snakemake.dag import DAG

    async def with_stale_jobs_forced(dag, *arguments, **options):
        with plain_errors():
            for job in dag.jobs:
                if job.rule.name in OUR_RULES and job.output and job not in checked:
                    checked.add(job)
                    if must_rerun(STUDY, recipe_of(job)):
                        dag.forcefiles.update(job.output)
        await update_needrun(dag, *arguments, **options)

    checked, update_needrun = set(), DAG.update_needrun
    DAG.update_needrun = with_stale_jobs_forced


if workflow.is_main_process:
    if workflow.non_local_exec:
        ignore_running_ollama()
    rerun_stale_jobs()


onstart:
    with plain_errors():
        jobs = [job for job in workflow.dag.needrun_jobs() if job.rule.name in OUR_RULES]
        in_use = {str(file) for job in workflow.dag.jobs for file in (*job.input, *job.output)}
        work = start_run(STUDY, list(map(recipe_of, jobs)), in_use)
        if workflow.non_local_exec:
            install_for_nodes(STUDY, work.to_fetch + work.asked)
        check_services(STUDY, work)
        if workflow.non_local_exec:
            fetch_for_nodes(STUDY, work.asked)
            resubmit_preempted_jobs()


onsuccess:
    for summary in (Path(RESULTS.file("summary.txt")), Path(RESULTS.replay("summary.txt"))):
        if summary.exists() and summary.stat().st_mtime >= STARTED:
            print(summary.read_text(encoding="utf-8"))


onerror:
    for failure in failures_since(STARTED):
        print(f"Failed: {failure}", file=sys.stderr)
