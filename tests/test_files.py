from commands import contents
from ddr.files import replacing, write_whole


def test_two_writers_with_one_process_id_do_not_mix(tmp_path):
    with replacing(tmp_path / "font") as partial:
        partial.write_text("slow")
        write_whole(tmp_path / "font", "quick")
    assert contents(tmp_path) == {"font": b"slow"}
