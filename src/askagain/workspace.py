"""Where a study's files are. Paths are text, and may hold Snakemake's {wildcards}."""


class Workspace:
    root = "results"
    logs = f"{root}/logs"
    journals = f"{root}/journal"
    catalogue_cache = f"{root}/cache/catalogues"
    lock = f"{root}/.lock"
    # No model's name begins with an underscore, so this and `made_from` take no name from a user.
    set_aside = f"{root}/_set_aside"

    def file(self, name: str) -> str:
        return f"{self.root}/{name}"

    def cell(self, model: str, task: str, name: str = "") -> str:
        """The folder of one model on one task, or a file in it."""
        return self.file(f"{model}/{task}/{name}").rstrip("/")

    def task(self, task: str, name: str) -> str:
        """A file that all models share."""
        return self.file(f"tasks/{task}/{name}")

    def weights(self, model: str) -> str:
        return self.file(f"models/{model}.json")

    def download(self, name: str = "") -> str:
        return self.file(f"downloads/{name}")

    def downloaded(self, file: str) -> str | None:
        """The name of the pinned download that `file` is, if it is one."""
        return file.removeprefix(self.download()) if file.startswith(self.download()) else None

    def index(self, key: str) -> str:
        return self.file(f"cache/indexes/{key}.index")

    def figure(self, name: str) -> str:
        return self.file(f"figures/{name}")

    def replay(self, name: str) -> str:
        return self.file(f"replay/{name}")

    def log(self, name: str) -> str:
        return f"{self.logs}/{name}.log"

    def made_from(self, output: str) -> str:
        return self.file(f"_made_from/{output.removeprefix(self.root + '/')}.json")


RESULTS = Workspace()
