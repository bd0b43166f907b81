"""Makes each source in a folder of programs/ a test; harness/case.py describes its header."""

import pytest
from harness import PROGRAMS
from harness.case import Case


class CaseFile(pytest.Module):
    """Stands for a module with one test, so that a case gets fixtures and parameters."""

    def _getobj(self):
        case = Case(self.path)

        class Module:
            @staticmethod
            @pytest.mark.parametrize("route, clang", case.variants())
            def test(folder, route, clang):
                case.check(folder, route, clang)

        return Module


def pytest_collect_file(file_path, parent):
    if file_path.suffix in (".c", ".cpp") and file_path.parent.parent == PROGRAMS:
        return CaseFile.from_parent(parent, path=file_path)
    return None
