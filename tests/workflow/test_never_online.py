from studies import Study


def test_the_config_forbids_the_network_before_anything_is_installed(tmp_path):
    study = Study(tmp_path, online="never")
    study.env |= {"XDG_CACHE_HOME": str(tmp_path), "ASKAGAIN_ONLINE": "1"}
    study.env["PATH"] = study.env["PATH"].partition(":")[0] + ":/usr/bin:/bin"
    run = study.start("--cores", "1")
    output = run.communicate(timeout=120)[0]
    assert run.returncode and "network is forbidden" in output and "Traceback" not in output
    assert not list(tmp_path.glob("askagain/ollama-*"))
