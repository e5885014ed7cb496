# What surrounds a run. Each change to Snakemake says why no supported way serves, and has a test
# in tests/workflow/test_hooks.py.

import atexit
import subprocess
import sys
import time
from dataclasses import replace

from snakemake_interface_logger_plugins.common import LogEvent

from askagain.running.cluster import (
    fetch_for_nodes,
    ignore_running_ollama,
    install_for_nodes,
    refuse_beside_earlier_jobs,
)
from askagain.running.display import Display
from askagain.running.failures import budget_stopped, budget_stopped_a_job, has_said_why, last_words
from askagain.running.job import LOGS, RUN_PID
from askagain.running.launcher import Launcher, can_fork
from askagain.running.leftovers import warn_of_replaced
from askagain.running.stamps import Recipe
from askagain.running.start import check_files, check_services, must_rerun, start_run
from askagain.running.steps import step_of
from askagain.serving.own_server import share_servers

STARTED, DISPLAY = time.time(), Display()
OUR_RULES = {rule.name for rule in workflow.rules if rule.conda_env == ENVIRONMENT}

# On a cluster's node this file is read again, so a job there ends with the Snakemake beside it.
os.environ[RUN_PID] = str(os.getpid())


def stop_for_lack_of(part):
    sys.exit(
        f"askagain needs {part}, which this Snakemake lacks. "
        f"Install the versions in {ROOT / 'envs/requirements.txt'}."
    )


def patch(owner, name, replacement):
    """Gives what it replaces. To set a name that Snakemake has dropped would do nothing, unseen."""
    if not hasattr(owner, name):
        stop_for_lack_of(f"{owner.__name__}.{name}")
    usual = getattr(owner, name)
    setattr(owner, name, replacement)
    return usual


def quieten_snakemake():
    """Keep its dozen lines a job off the terminal, and in its log.

    `quiet` would also hide a job's error, a dry run's jobs and the user's own rules. A logger
    plugin would get these same records.
    """
    events = {LogEvent.JOB_INFO, LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED, LogEvent.PROGRESS}
    events |= {LogEvent.RESOURCES_INFO, LogEvent.RUN_INFO}
    # These carry no event, and have the same level as "Nothing to be done".
    lines = ("Assuming unrestricted shared", "Building DAG", "Using shell", "Conda environments")
    lines += ("Select jobs to", "Elapsed time", "Activating conda")

    def adds_nothing(record):
        """To a job's own message. A crash leaves none, and on a cluster Slurm's state matters."""
        text = str(record.msg)
        if getattr(record, "event", None) == LogEvent.JOB_ERROR:
            return not workflow.non_local_exec and has_said_why(record.log, STARTED)
        if text.startswith("RuleException"):
            return str(ROOT / "workflow") in text and "exit status 1." in text
        is_last = text.startswith(("Exiting because", "WorkflowError:\nAt least one job"))
        return is_last and has_said_why(LOGS.rglob("*.log"), STARTED)

    def is_shown(record):
        from_user = getattr(record, "rule_name", "all") not in {"all", "replay", *OUR_RULES}
        is_routine = getattr(record, "event", None) in events or str(record.msg).startswith(lines)
        is_hidden = is_routine or adds_nothing(record) or budget_stopped_a_job(STUDY, STARTED)
        if shown := from_user or not is_hidden:
            DISPLAY.make_room()
        return shown

    handlers = {handler.name: handler for handler in logger.handlers}
    if terminal := handlers.get("DefaultStreamHandler"):
        terminal.addFilter(is_shown)
    elif not workflow.output_settings.log_handler_settings:  # `--logger` may take its place
        stop_for_lack_of("the log handler DefaultStreamHandler")


def show_one_display(jobs):
    def step(job):
        params = dict(job.params.items())
        found = step_of(STUDY, job.rule.name, job.log[0], job.wildcards_dict, params)
        return replace(found, on_a_node=workflow.non_local_exec and not job.is_local)

    DISPLAY.start(list(map(step, jobs)))
    atexit.register(DISPLAY.stop)


def fork_our_jobs():
    """`script:` starts a new Python for each, and `run:` a new Snakemake.

    An executor plugin would not get the local rules, which are most of the jobs.
    """
    from snakemake.script import PythonScript

    def execute_script(script, file, **options):
        apart = script.conda_env or script.container_img or script.env_modules or script.shadow_dir
        if script.rulename not in OUR_RULES or apart or script.threads > 1:
            start_python(script, file, **options)
        elif status := launcher.run(file):
            raise subprocess.CalledProcessError(status, script.rulename)

    launcher = Launcher()
    start_python = patch(PythonScript, "execute_script", execute_script)
    atexit.register(launcher.close)


def resubmit_stopped_jobs():
    """The executor takes PREEMPTED and sacct's "CANCELLED by 1000" for running, and waits for ever.

    `slurm-requeue` does not help where the cluster's `PreemptMode` is CANCEL.
    """
    import snakemake_executor_plugin_slurm as slurm

    async def with_stopped_as_cancelled(*arguments):
        states, seconds = await query(*arguments)
        for job, state in (states or {}).items():
            if state.startswith(("PREEMPTED", "CANCELLED")):
                states[job] = "CANCELLED"
        return states, seconds

    query = patch(slurm, "query_job_status", with_stopped_as_cancelled)


def retry_no_job_that_the_budget_stopped():
    """On a cluster it would queue for a GPU ten more times, only to stop again.

    `retries` takes only a number, and a resource that refuses a second attempt ends the whole run.
    """
    from snakemake.jobs import Job

    def restart_times(job):
        is_stopped = job.rule.name in OUR_RULES and budget_stopped(job.log[0], STARTED)
        return 0 if is_stopped else usual.fget(job)

    usual = patch(Job, "restart_times", property(restart_times))


def recipe_of(job):
    params = dict(job.params.items())
    return Recipe(list(map(str, job.input)), list(map(str, job.output)), params)


def rerun_stale_jobs():
    """Snakemake has no trigger for "not made from these settings and contents", so add one.

    A param cannot be it: Snakemake compares params with `.snakemake/`, which a copy may lack.
    """
    from snakemake.dag import DAG

    async def with_stale_jobs_forced(dag, *arguments, **options):
        edited = []
        with plain_errors():
            for job in dag.jobs:
                if job.rule.name in OUR_RULES and job.output and job not in checked:
                    checked.add(job)
                    if must_rerun(STUDY, recipe := recipe_of(job)):
                        dag.forcefiles.update(job.output)
                    else:
                        edited += recipe.edited_outputs()
        warn_of_replaced(edited)
        await update_needrun(dag, *arguments, **options)

    checked = set()
    update_needrun = patch(DAG, "update_needrun", with_stale_jobs_forced)


if workflow.is_main_process:
    # First, since checking the files imports the user's modules.
    if can_fork() and not workflow.output_settings.dryrun:
        fork_our_jobs()
    with plain_errors():
        check_files(STUDY, workflow.output_settings.dryrun)
    if workflow.non_local_exec:
        ignore_running_ollama()
    rerun_stale_jobs()
    if not (workflow.output_settings.dryrun or workflow.output_settings.verbose):
        quieten_snakemake()


onstart:
    if workflow.non_local_exec:
        resubmit_stopped_jobs()
    if STUDY.access.has_budget:
        retry_no_job_that_the_budget_stopped()
    with plain_errors():
        jobs = [job for job in workflow.dag.needrun_jobs() if job.rule.name in OUR_RULES]
        in_use = {str(file) for job in workflow.dag.jobs for file in (*job.input, *job.output)}
        work = start_run(STUDY, list(map(recipe_of, jobs)), in_use)
        if workflow.non_local_exec:
            refuse_beside_earlier_jobs()
            install_for_nodes(STUDY, work.to_fetch + work.asked)
        else:
            share_servers(min(workflow.global_resources["loaded_models"].value, len(jobs)))
        check_services(STUDY, work)
        if workflow.non_local_exec:
            fetch_for_nodes(STUDY, work.asked)
    show_one_display(jobs)


onsuccess:
    DISPLAY.stop()
    for summary in (Path(RESULTS.file("summary.txt")), Path(RESULTS.replay("summary.txt"))):
        if summary.exists() and summary.stat().st_mtime >= STARTED:
            print(summary.read_text(encoding="utf-8"))


onerror:
    DISPLAY.stop()
    print(last_words(STUDY, STARTED), end="", file=sys.stderr)
