import pytest

from annotate.site.joining import joined_modules


def test_a_module_that_two_others_import_runs_once_and_first(tmp_path):
    (tmp_path / "base.js").write_text("export const one = 1;\n")
    (tmp_path / "middle.js").write_text('import * as base from "./base.js";\nexport class Two {}\n')
    (tmp_path / "main.js").write_text(
        'import { Two } from "./middle.js";\nimport { one } from "./base.js";\n'
    )
    joined = joined_modules(tmp_path / "main.js")
    assert joined.count("one = 1") == 1
    assert joined.index("one = 1") < joined.index("class Two") < joined.index("const { Two }")


@pytest.mark.parametrize("line", ["export default 1;", "export let n = 0;", 'import { a as b } from "x";'])
def test_a_form_that_cannot_be_joined_is_an_error(tmp_path, line):
    (tmp_path / "main.js").write_text(line)
    with pytest.raises(ValueError, match="cannot join"):
        joined_modules(tmp_path / "main.js")
