from html.parser import HTMLParser

import ntp_tf
from ntp_tf.pages.proof import proof_page


def test_each_step_is_drawn_and_names_stay_text():
    result = ntp_tf.prove(
        "fof('<script>', axiom, '<i>'(a)). fof(c, conjecture, ?[X]: '<i>'(X)).", mode="pure"
    )
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(page := proof_page([result]))
    assert tags.count("rect") == len(result.steps)
    assert not {"script", "i"} & set(tags)
    assert result.scores
    assert all(f"{score:+.2f}" in page for score in result.scores.values())
