"""Where a study's files are. Paths are text, and may hold Snakemake's {wildcards}."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workspace:
    root: str = "results"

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

    def index(self, key: str) -> str:
        return self.file(f"cache/indexes/{key}.index")

    def figure(self, name: str) -> str:
        return self.file(f"figures/{name}")

    def replay(self, name: str) -> str:
        return self.file(f"replay/{name}")

    def log(self, name: str) -> str:
        return f"{self.logs}/{name}.log"

    @property
    def logs(self) -> str:
        return self.file("logs")

    @property
    def journals(self) -> str:
        return self.file("journal")

    @property
    def catalogue_cache(self) -> str:
        return self.file("cache/catalogues")

    @property
    def lock(self) -> str:
        return self.file(".lock")

    # No model's name begins with an underscore, so these two take no name from a user.
    def made_from(self, output: str) -> str:
        return self.file(f"_made_from/{output.removeprefix(self.root + '/')}.json")

    @property
    def set_aside(self) -> str:
        return self.file("_set_aside")


RESULTS = Workspace()
