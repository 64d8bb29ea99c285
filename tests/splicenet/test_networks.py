"""Exon matrices, the trace test against R and a plain twin, and the pass over all pairs."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.calibration.splicenet import modules
from benchmarks.networks import exon_table, network, skewed_counts
from isoprism import api
from isoprism.api.frames import as_abundances, as_samples, as_settings
from isoprism.experiments.splicenet import run_study
from isoprism.formats.networks import read_known_edges, write_graphml
from isoprism.methods.splicenet import sweep, trace
from isoprism.methods.splicenet.bases import nuisance_basis, pack, robust_bases
from isoprism.methods.splicenet.exons import exon_matrices
from isoprism.model.annotation import EXON_COLUMNS, Annotation
from isoprism.model.errors import InputError
from isoprism.model.results import Result
from tests.running import reference, run_workflow, table

ENDS = ["isoform_a", "isoform_b"]
EXONS = [
    ("a1", "A", 100, 200),
    ("a1", "A", 300, 400),
    ("a2", "A", 100, 200),
    ("a2", "A", 500, 600),
    ("b1", "B", 500, 600),
    ("c1", "C", 900, 990),
]
ANNOTATION = pd.DataFrame(
    [(name, gene, "", "chr1", "+", *span) for name, gene, *span in EXONS], columns=EXON_COLUMNS
)


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(1)
    sizes = rng.geometric(0.3, 200)
    levels = np.hstack([modules(200, 50, rng)[::-1], modules(200, 50, rng)])
    return exon_table(rng.poisson(np.exp(5 + levels.repeat(sizes, axis=0))), sizes)


def test_shared_exons_are_divided_by_the_isoforms_shares():
    sheet = as_samples(pd.DataFrame({"sample": ["x", "y"]}))
    exons = pd.DataFrame(
        {"x": [10, 20, 30, 40, 50], "y": 8},
        ["1:95-205:+", "1:300-400:-", "1:301-400:+", "1:500-600:+", "1:900-996:+"],
    )
    isoforms = pd.DataFrame(
        {"gene": ["A", "A", "B", "C"], "x": [3, 1, 1, 5], "y": [0, 0, 2, 5]},
        ["a1", "a2", "b1", "c1"],
    )
    data = (
        as_abundances(exons, sheet, "fpkm", None, "exons"),
        as_abundances(isoforms, sheet, "tpm", None),
        Annotation(ANNOTATION),
    )
    matrices = exon_matrices(*data, "isoform", 5, Result())
    assert matrices.nodes[["isoform", "locus"]].to_numpy().tolist() == [
        ["a1", 0],
        ["a2", 0],
        ["b1", 0],
    ]
    # In y, neither holder of the first exon is expressed, so each has its usual share.
    assert matrices.values(np.arange(5)).tolist() == [[30, 8], [7.5, 6], [20, 0], [2.5, 2], [20, 8]]
    assert exon_matrices(*data, "gene", 5, Result()).values(np.arange(4))[:, 0].tolist() == [
        30,
        20,
        10,
        20,
    ]


def test_published_equals_cancor_and_the_papers_formulas(write):
    stored = reference("cancor")
    exons = exon_table(np.vstack(stored["genes"]), list(map(len, stored["genes"])))
    known = write("known.sif", "G00000 pp G00001 G00002 G00003 G00004\n")
    result = network(exons, inference="published", known_edges=known)
    pairs, ranks = result["known_pairs"], result["nodes"].set_index("gene")["rank"]
    assert ranks.to_list() == [1, 2, 3, 8, 15]
    assert pairs["statistic"].to_list() == pytest.approx(
        [np.sum(own) for own in stored["squares"]], rel=1e-6
    )
    p, q = (ranks[pairs[side]].to_numpy() for side in ("gene_a", "gene_b"))
    r1, r2 = q / p, q / (23 - p)
    variance = 2 * (r1 + r2 - r1 * r2) * r1**2 * r2**2 / (r1 + r2) ** 4
    assert pairs["p_value"].to_numpy() == pytest.approx(
        stats.norm.sf(pairs["statistic"], q * r2 / (r1 + r2), np.sqrt(variance)), rel=1e-4
    )
    wilks = np.array([np.sum(np.log1p(-np.array(own))) for own in stored["squares"]])
    assert pairs["cca_p"].to_numpy() == pytest.approx(
        stats.chi2.sf(-(23 - (p + q + 1) / 2) * wilks, p * q), rel=0.01
    )
    assert len(result["edges"]) == pairs["trace_called"].sum() > 2
    hits = (pairs["edge"] & pairs["trace_called"]).sum()
    assert result["known_edges"].loc[0, ["precision", "recall"]].to_list() == [
        hits / len(result["edges"]),
        hits / 4,
    ]


@pytest.mark.parametrize("most_bytes", [0, 1 << 30], ids=["bases", "projections"])
def test_both_routes_equal_projections_without_their_diagonals(monkeypatch, most_bytes):
    monkeypatch.setattr(trace, "MOST_PROJECTED_BYTES", most_bytes)
    rng = np.random.default_rng(2)
    nuisance = nuisance_basis(rng.normal(size=(2, 30)))
    ((rows, ranks),) = robust_bases([rng.lognormal(size=(12, 5, 30))], [nuisance])
    parts = [own[:rank] for own, rank in zip(rows.astype(np.float32), ranks, strict=True)]
    group = trace.Group(pack(parts, nuisance), False)
    centred = [own.T @ own - len(own) / 27 * (np.eye(30) - nuisance.T @ nuisance) for own in parts]
    vectors = np.array([own[~np.eye(30, dtype=bool)] for own in centred])
    assert (group._vectors is None) == (most_bytes == 0)
    assert group.tile(slice(0, 5), slice(3, 12)) == pytest.approx(
        vectors[:5] @ vectors[3:].T, abs=1e-5
    )


def test_q_values_are_benjamini_hochbergs_over_all_pairs(counts, write):
    genes = counts["gene"].unique()
    result = network(counts, known_edges=write("k.sif", f"{genes[0]} pp {' '.join(genes[1:])}\n"))
    pairs = result["known_pairs"].query("status == 'tested'")
    expected = (
        pairs.assign(q=stats.false_discovery_control(pairs["p_value"]))
        .query("q <= 0.05")
        .sort_values("p_value")
    )
    assert result["networks"].loc[0, ["n_tested", "n_significant"]].to_list() == [
        len(pairs),
        len(expected),
    ]
    assert len(expected) > 60 and result["edges"]["q_value"].to_numpy() == pytest.approx(
        expected["q"], rel=0.02
    )


def test_a_cut_keeps_the_strongest_and_counts_the_rest(counts):
    whole, cut = network(counts), network(counts, max_edges=40)
    assert (
        cut["edges"][ENDS].equals(whole["edges"][ENDS][:40])
        and "the strongest 40 edges" in cut.notes[0]
    )
    assert cut["networks"].loc[0, "n_not_written"] == pytest.approx(len(whole["edges"]) - 40, abs=2)


@pytest.mark.parametrize("inference", ["calibrated", "published"])
def test_tiles_threads_and_order_change_nothing(counts, monkeypatch, inference):
    whole = network(counts, 50, inference=inference)
    monkeypatch.setattr(sweep, "TILE", 37)
    tiled = network(counts[::-1], 50, inference=inference, threads=2)
    for name in ("edges", "differential", "hubs"):
        assert len(whole[name]) > 10
        pd.testing.assert_frame_equal(whole[name], tiled[name])


def test_the_published_difference_is_that_of_the_two_sets(counts):
    result = network(counts, 50, inference="published", significance_level=0.001)
    control, case = (
        set(map(tuple, own[ENDS].to_numpy())) for _, own in result["edges"].groupby("group")
    )
    changes = {
        name: set(map(tuple, own[ENDS].to_numpy()))
        for name, own in result["differential"].groupby("change")
    }
    assert changes == {"gained": case - control, "lost": control - case}


def test_genes_sets_and_one_against_all_choose_their_pairs(counts):
    whole, genes = network(counts)["edges"], [f"G{at:05d}" for at in range(8)]
    scopes = [
        ({"genes": genes}, 28),
        ({"genes": genes[0], "against_all": True}, 199),
        (
            {
                "gene_sets": {"x": genes[:4], "y": genes[3:], "z": ["G00100"]},
                "pathways": ["x", "Y"],
            },
            16,
        ),
    ]
    for options, n_pairs in scopes:
        result = network(counts, **options)
        both = result["edges"].merge(whole, on=ENDS, suffixes=("", "_whole"))
        assert result["networks"].loc[0, "n_tested"] == n_pairs and len(both) > 3
        assert both["p_value"].to_numpy() == pytest.approx(both["p_value_whole"], rel=1e-4)


def test_depth_a_batch_and_one_odd_sample_make_no_edges():
    rng, sizes = np.random.default_rng(3), np.full(150, 4)
    batch = np.arange(60) % 2
    values = skewed_counts(
        sizes,
        rng.normal(size=(150, 60))
        + np.outer(rng.normal(0, 3, 150), batch)
        + 5 * np.outer(rng.normal(size=150), np.arange(60) == 0),
        rng,
        1,
    )
    exons = exon_table(values, sizes)
    sheet = pd.DataFrame({"sample": exons.columns[:-1], "batch": batch})
    found = [
        len(api.splicenet(exons, sheet, unit="counts", level="gene", covariates=names)["edges"])
        for names in ([], ["batch"])
    ]
    assert found[0] > 20 and found[1] == 0


@pytest.mark.parametrize(
    ("inference", "last"), [("published", "too_many_exons"), ("calibrated", "tested")]
)
def test_constant_silent_and_overlong_genes_are_no_edges(inference, last):
    rng = np.random.default_rng(4)
    values = np.vstack(
        [
            rng.poisson(50, (6, 20)),
            np.full((2, 20), 9),
            np.eye(20)[:2] * 90,
            rng.poisson(50, (60, 20)),
        ]
    )
    table = exon_table(values, [3, 3, 2, 2, 30, 30])
    result = network(table, unit="normalized_counts", inference=inference, significance_level=0.001)
    assert result["nodes"]["status"].to_list() == [
        "tested",
        "tested",
        "constant",
        "not_expressed",
        last,
        last,
    ]
    assert result["edges"].empty and result["networks"].loc[0, "n_tested"] > 0


def test_pairs_that_share_exons_are_optional_and_marked():
    rng, sheet = np.random.default_rng(5), pd.DataFrame({"sample": [f"s{at}" for at in range(30)]})
    exons = pd.DataFrame(
        rng.lognormal(5, 1, (4, 30)),
        ["1:100-200:+", "1:300-400:+", "1:500-600:+", "1:900-990:+"],
        sheet["sample"],
    )
    isoforms = pd.DataFrame(
        rng.poisson(500, (4, 30)), ["a1", "a2", "b1", "c1"], sheet["sample"]
    ).assign(gene=list("AABC"))
    plain, within = (
        api.splicenet(
            exons, sheet, unit="fpkm", isoforms=isoforms, annotation=ANNOTATION, within_gene=flag
        )
        for flag in (False, True)
    )
    assert plain["edges"].empty and plain["networks"].loc[0, "n_tested"] == 3
    assert sorted(within["edges"][[*ENDS, "same_gene"]].to_numpy().tolist()) == [
        ["a1", "a2", True],
        ["a2", "b1", True],
    ]
    with pytest.raises(InputError, match="no pair is left"):
        api.splicenet(
            exons, sheet, unit="fpkm", isoforms=isoforms, annotation=ANNOTATION, genes="A"
        )


def test_known_edges_read_alike_in_their_forms(write):
    forms = ["A\tB\t1\nA\tC\t0\n", "My pairs\n\nLabel;Gene1;Gene2\nyes;A;B\nNo;A;C\n"]
    for text in forms:
        assert read_known_edges(write("k.txt", text)).to_numpy().tolist() == [
            ["A", "B", True],
            ["A", "C", False],
        ]
    with pytest.raises(InputError, match="row 3: the label 'maybe'"):
        read_known_edges(write("k.txt", "gene_a,gene_b,label\nA,B,1\nA,C,maybe\n"))


def test_graphml_keeps_names_as_text(tmp_path):
    names = ['<a & "b">', "c"]
    write_graphml(
        pd.DataFrame({"isoform": names, "degree": 1}),
        pd.DataFrame([[*names, 0.5, np.nan]], columns=[*ENDS, "q", "none"]),
        tmp_path / "g",
    )
    (edge,) = ElementTree.parse(tmp_path / "g").findall(".//{*}edge")
    assert [edge.get("source"), *(data.text for data in edge)] == [names[0], "0.5"]


def test_the_study_has_the_measured_f_scores():
    settings = as_settings(
        "splicenet_simulation",
        exons=[[5, 5], [20, 20]],
        sample_sizes=[25, 100],
        effects=[0.2, 0.6],
        replicates=600,
    )
    rows = run_study(settings, 1)["simulation"].set_index(["test", "exons_a", "n_samples", "c0"])
    assert rows["f_score"][
        [("published", 5, 100, 0.6), ("published", 5, 25, 0.2)]
    ].to_list() == pytest.approx([0.97, 0.25], abs=0.05)
    assert (
        np.isnan(rows["size"]["cca", 20, 25, 0.2])
        and 0.02 < rows["size"]["calibrated"].mean() < 0.06
    )


def test_blocks_give_the_tables_of_one_job(tmp_path):
    rng = np.random.default_rng(6)
    sizes = rng.geometric(0.5, 2100)
    exons = exon_table(skewed_counts(sizes, modules(2100, 40, rng), rng), sizes)
    exons.rename_axis("exon").to_csv(tmp_path / "exons.csv")
    analysis = {
        "method": "splicenet",
        "dataset": "d",
        "level": "gene",
        "blocks": 2,
        "max_edges": 50,
        "show_genes": ["G02099", "absent"],
    }
    run_workflow(
        tmp_path,
        {
            "datasets": {"d": {"exons": {"table": "exons.csv", "unit": "counts"}}},
            "analyses": {"a": analysis},
        },
    )
    whole = network(exons, max_edges=50)
    columns = [*ENDS, "statistic", "q_value"]
    pd.testing.assert_frame_equal(table(tmp_path, "a/edges.tsv")[columns], whole["edges"][columns])
    assert (
        table(tmp_path, "a/networks.tsv").loc[0, "n_significant"]
        == whole["networks"].loc[0, "n_significant"]
        > 50
    )


def test_known_edges_take_labels_with_decimals_and_need_both_genes(write):
    text = "gene_a;gene_b;label\nA;B;1,0\nA;C;0,0\n"
    assert read_known_edges(str(write("e.csv", text)))["edge"].to_list() == [True, False]
    with pytest.raises(InputError, match="row 4: an edge needs two genes"):
        read_known_edges(str(write("e.csv", text + "B;;1\n")))
