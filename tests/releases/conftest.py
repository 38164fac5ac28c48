from tests.importing.conftest import project

__all__ = ["project"]
