from frameworks import record_python


def test_a_python_program_keeps_its_output(tmp_path):
    recorded = record_python(tmp_path, "-c", "import numpy; print(numpy.arange(4).sum())")
    assert recorded.stdout == "6\n"
    assert recorded.report["profile"]["exit_status"] == 0
