from ntp_tf.corpora.splits import split_of
from ntp_tf.loop.proving import PROVER, Trials
from ntp_tf.loop.theorems import Theorems


def test_a_folders_proofs_join_the_library_by_content_and_bad_files_are_named(tmp_path, caplog):
    (folder := tmp_path / "problems").mkdir()
    for n in range(30):
        text = f"fof(a, axiom, p{n}(c)). fof(b, axiom, q). fof(goal, conjecture, ?[X]: p{n}(X))."
        (folder / f"Goal {n}.p").write_text(text)
    bad = next(name for n in range(9) if split_of(name := f"bad{n}") == "train")
    (folder / f"{bad}.p").write_text("fof(a, axiom, p")
    theorems = Theorems(folder)
    names = [bad, *(name for name in theorems.names("train", 3) if name != bad)]

    proofs = Trials(theorems, tmp_path / "bench", 5, 1).proofs(PROVER, names, None, None)
    assert list(proofs) == names[1:]
    assert f"skipped {bad}" in caplog.text
    library = theorems.library(proofs)
    used = {library.entries[int(row)].formula for row in library.uses[:, 1]}
    assert used == {f"p{name.split()[1]}(c)" for name in proofs}
