import pytest

from askagain.comparing.venues import same_venue


@pytest.mark.parametrize(
    ("cited", "recorded", "same"),
    [
        ("In Advances in Neural Information Processing Systems 30, pp. 1-9", "NeurIPS", True),
        ("NIPS", "Neural Information Processing Systems", True),
        ("NIPS", "NeurIPS", True),
        (
            "Proc. Natl. Acad. Sci. USA 12, 3",
            "Proceedings of the National Academy of Sciences",
            True,
        ),
        ("JMLR", "J. Mach. Learn. Res.", True),
        ("Proc. of CVPR'19, Long Beach", "Computer Vision and Pattern Recognition", True),
        ("N Engl J Med. 2019;3:1-2", "The New England Journal of Medicine", True),
        ("Nature 12, 3", "Nature", True),
        ("ICML", "ICLR", False),
        ("ACL", "NAACL", False),
        ("International Conference on Learning Representations", "ICML", False),
        ("Journal of Imaginary Shores 3", "Journal of Coastal Notes", False),
        ("Nature 12, 3", "Science", False),
        ("arXiv preprint", "ICML", None),
        ("ICML", "CoRR", None),
        ("vol. 3, pp. 1-2", "ICML", None),
    ],
)
def test_venues(cited, recorded, same):
    assert same_venue(cited, recorded) is same
