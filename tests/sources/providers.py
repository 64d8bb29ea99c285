"""What each provider serves: its real files where we have them, and else its documented layout."""

import gzip
import hashlib
import io
import json
import tarfile
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from isoprism.formats.annotation import write_gtf
from isoprism.formats.bam import bam_record, write_bam
from isoprism.formats.fasta import read_fasta
from isoprism.model.sequences import reverse_complement
from isoprism.simulate.cohort import simulate_cohort
from isoprism.simulate.exons import simulate_exons
from isoprism.simulate.reads import CONTIG, simulate_genome

TOKEN = "s3cret-t0ken-of-the-gdc"
CANCERS = [f"hsa052{number:02}" for number in (0, 10, 11, 12, 13, 15, 16, 19, 22, 23, 25)]
NAMED_GENES = ["BCL2L1", "SIVA1", "CFLAR", "EGFR", "CD44", "CEACAM1"]
CTRP = "/ctd2-data.nci.nih.gov/Public/Broad/{0}/{0}.zip".format(
    "CTRPv2.0_2015_ctd2_ExpandedDataset"
)


def tsv(table, **options):
    return table.to_csv(sep="\t", **{"index": False, **options}).encode()


def tarred(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        for name, body in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(body)
            archive.addfile(info, io.BytesIO(body))
    return packed.getvalue()


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, body in members.items():
            archive.writestr(name, body)
    return packed.getvalue()


def gtf(exons):
    with tempfile.TemporaryDirectory() as folder:
        write_gtf(exons, f"{folder}/a.gtf")
        return gzip.compress(Path(folder, "a.gtf").read_bytes())


def firehose_archive(cohort, name, member, body):
    stem = f"gdac.broadinstitute.org_{cohort}.{name}.2016012800.0.0"
    path = f"/gdac.broadinstitute.org/runs/stddata__2016_01_28/data/{cohort}/20160128/{stem}.tar.gz"
    packed = tarred({f"{stem}/MANIFEST.txt": b"-", f"{stem}/{cohort}.{member}": body})
    return {
        path: packed,
        f"{path}.md5": f"{hashlib.md5(packed).hexdigest()}  {stem}.tar.gz\n".encode(),
    }


def firehose_matrix(cohort, kind, id_name, **measures):
    """Each measure is ids x barcodes."""
    barcodes = next(iter(measures.values())).columns
    columns = {
        (barcode, name): own[barcode] for barcode in barcodes for name, own in measures.items()
    }
    table = pd.DataFrame(columns)
    header = "".join(
        "\t".join(row) + "\n"
        for row in zip(("Hybridization REF", id_name), *table.columns, strict=True)
    )
    name = f"rnaseqv2__illuminahiseq_rnaseqv2__unc_edu__Level_3__{kind}__data"
    return firehose_archive(
        cohort,
        f"Merge_{name}.Level_3",
        f"{name}.data.txt",
        header.encode() + tsv(table, index=True, header=False),
    )


def firehose_clinical(cohort, body):
    return firehose_archive(cohort, "Clinical_Pick_Tier1.Level_4", "clin.merged.picked.txt", body)


class Tcga:
    """A simulated cohort under TCGA's barcodes."""

    def __init__(self, patients=16):
        self.cohort = cohort = simulate_cohort(patients=patients, genes=600, gene_sets=150, seed=1)
        sheet = cohort.samples
        self.patients = "TCGA-AA-" + sheet["patient"].str[-3:].str.zfill(4)
        barcodes = (
            self.patients + sheet["tissue"].map({"tumor": "-01", "normal": "-11"}) + "A-11R-0001-07"
        )
        names = dict(zip(sheet["sample"], barcodes, strict=True))
        self.symbols = dict(zip(cohort.isoforms["gene"].unique(), NAMED_GENES, strict=False))
        isoforms = cohort.isoforms.set_index("isoform")
        self.genes, self.counts = (
            isoforms["gene"].replace(self.symbols),
            isoforms[list(names)].rename(columns=names),
        )
        exons = simulate_exons(cohort, 1)[0]
        self.exons = exons.set_index(exons.columns[0])[list(names)].rename(columns=names)
        self.numbers = {gene: number for number, gene in enumerate(self.genes.unique(), 1)}

    def firehose(self, name):
        totals = (
            self.counts.groupby(self.genes)
            .sum()
            .rename(lambda gene: f"{gene}|{self.numbers[gene]}")
        )
        listed = self.genes.index.to_series().groupby(self.genes).agg(",".join).to_numpy()
        ids = pd.DataFrame(dict.fromkeys(totals.columns, listed), totals.index)
        people = self.cohort.samples.set_index(self.patients.str.lower()).drop_duplicates("patient")
        dead, days = people["os_event"], people["os_days"].astype("str")
        clinical = pd.DataFrame(
            {
                "Composite Element REF": "value",
                "years_to_birth": people["age"],
                "vital_status": dead,
                "days_to_death": days.where(dead == 1, "NA"),
                "days_to_last_followup": days.where(dead == 0, "NA"),
            }
        )
        return {
            **firehose_matrix(
                name, "RSEM_isoforms_normalized", "isoform_id", normalized_count=self.counts
            ),
            **firehose_matrix(
                name,
                "RSEM_isoforms",
                "isoform_id",
                raw_count=self.counts,
                scaled_estimate=self.counts / self.counts.sum(),
            ),
            **firehose_matrix(
                name,
                "RSEM_genes",
                "gene_id",
                raw_count=totals,
                scaled_estimate=totals * 0,
                transcript_id=ids,
            ),
            **firehose_matrix(
                name,
                "exon_quantification",
                "exon",
                raw_counts=self.exons * 76,
                median_length_normalized=self.exons * 0,
                RPKM=self.exons,
            ),
            **firehose_clinical(name, tsv(clinical.T, index=True, index_label="Hybridization REF")),
        }

    def ucsc(self):
        rows = [
            (
                name,
                contig,
                strand,
                *[own["start"].min() - 1, own["end"].max()] * 2,
                len(own),
                *("".join(f"{at}," for at in ends) for ends in (own["start"] - 1, own["end"])),
                "",
                name,
            )
            for (name, contig, strand), own in self.cohort.exons.groupby(
                ["transcript", "contig", "strand"]
            )
        ]
        return {
            "/hgdownload.soe.ucsc.edu/goldenPath/hg19/database/knownGeneOld5.txt.gz": gzip.compress(
                tsv(pd.DataFrame(rows), header=False)
            )
        }

    def kegg(self):
        members = self.cohort.gene_sets.replace(self.symbols)
        spare = [f"hsa{number:05}" for number in range(200)]
        ids = dict(zip(members["set"].unique(), CANCERS + spare, strict=False))
        lines = {
            "list/hsa": [
                f"hsa:{number}\tCDS\t1:1..9\t{gene}, ALIAS{number}; a protein"
                for gene, number in self.numbers.items()
            ]
            + ["hsa:99999\tCDS\t1\tuncharacterized LOC99999"],
            "list/pathway/hsa": [
                f"{own}\t{name} - Homo sapiens (human)" for name, own in ids.items()
            ],
            "link/pathway/hsa": [
                f"hsa:{self.numbers[gene]}\tpath:{ids[name]}" for name, gene in members.to_numpy()
            ],
        }
        for name in list(ids)[: len(CANCERS)]:
            genes = [
                f"hsa:{self.numbers[gene]}" for gene in members["gene"][members["set"] == name]
            ]
            lines[f"get/{ids[name]}/kgml"] = [
                f'<?xml version="1.0"?><pathway><entry id="1" name="{genes[0]} {genes[1]}"/>',
                f'<entry id="2" name="{genes[2]}"/><entry id="3" name="{genes[3]}"/>',
                '<entry id="4" name="undefined"><component id="2"/><component id="3"/></entry>',
                '<relation entry1="1" entry2="4"/></pathway>',
            ]
        return {f"/rest.kegg.jp/{path}": "\n".join(own).encode() for path, own in lines.items()}

    def toil(self, study, barcodes):
        logs = (
            np.log2(self.counts / self.counts.sum() * 1e6 + 0.001).round(4).iloc[:, : len(barcodes)]
        )
        return {
            f"/toil.xenahubs.net/download/{study}_rsem_isoform_tpm.gz": gzip.compress(
                tsv(logs.set_axis(barcodes, axis=1), index=True, index_label="sample")
            ),
            (
                "/ftp.ebi.ac.uk/pub/databases/gencode/Gencode_human/release_23/gencode.v23.annotation.gtf.gz"
            ): gtf(self.cohort.exons.assign(gene_name="")),
        }


def npm1_carrier(data, seed):
    """A BAM file of unmapped pairs, with NPM1's commonest insertion on half of its molecules."""
    rng, records = np.random.default_rng(seed), []
    wild = next(
        text for _, text in read_fasta(data / "aml_genes/transcripts.fa") if "GATCTCTGGCAG" in text
    )
    for text in (wild, wild.replace("GATCTCTGGCAG", "GATCTCTGTCTGGCAG")):
        for at in rng.integers(len(text) - 300, size=2000):
            end, name = at + rng.integers(200, 300), f"r{len(records)}"
            reads = {77: text[at : at + 100], 141: reverse_complement(text[end - 100 : end])}
            records += [bam_record(name, flag, -1, [], -1, read) for flag, read in reads.items()]
    with tempfile.TemporaryDirectory() as folder:
        write_bam(f"{folder}/a.bam", "chr5", 1000, records)
        return Path(folder, "a.bam").read_bytes()


def beataml(data, n_samples):
    """The real clinical and mutation tables. The reads are simulated."""
    folder, base = data / "beataml", "/github.com/biodev/beataml2.0_data/raw/main"
    clinical = pd.read_excel(folder / "beataml_wv1to4_clinical.xlsx", engine="calamine")
    specimens = clinical.dropna(
        subset=["dbgap_rnaseq_sample", "dbgap_dnaseq_sample"]
    ).drop_duplicates("dbgap_subject_id")
    curves = pd.read_csv(folder / "drug_response_by_subject.tsv.gz", sep="\t")
    curves = curves.merge(clinical[["dbgap_subject_id", "dbgap_rnaseq_sample"]]).assign(
        paper_inclusion="TRUE"
    )
    bams = [npm1_carrier(data, at) for at in range(n_samples)]
    calls = pd.read_csv(folder / "beataml_wes_wv1to4_mutations_dbgap.txt.gz", sep="\t").query(
        "symbol == 'NPM1' and alt == 'CTCTG'"
    )
    specimens = specimens[specimens["dbgap_dnaseq_sample"].isin(calls["dbgap_sample_id"])]
    hits = [
        {
            "file_id": f"uuid-{at}",
            "md5sum": hashlib.md5(bams[at]).hexdigest(),
            "total_reads": 80_000_000,
            "cases": [{"samples": [{"submitter_id": name}]}],
        }
        for at, name in enumerate(specimens["dbgap_rnaseq_sample"][:n_samples])
    ]

    def search(query, _):
        page = hits[int(query["from"][0]) :][:2]
        return json.dumps({"data": {"hits": page, "pagination": {"total": len(hits)}}}).encode()

    def controlled(body):
        return lambda _, headers: body if headers["X-Auth-Token"] == TOKEN else 403

    return {
        f"{base}/beataml_wv1to4_clinical.xlsx": (
            folder / "beataml_wv1to4_clinical.xlsx"
        ).read_bytes(),
        f"{base}/beataml_wes_wv1to4_mutations_dbgap.txt": gzip.decompress(
            (folder / "beataml_wes_wv1to4_mutations_dbgap.txt.gz").read_bytes()
        ),
        f"{base}/beataml_probit_curve_fits_v4_dbgap.txt": tsv(curves),
        "/gdc/files": search,
        **{
            f"/gdc/{route}/uuid-{at}": controlled(bams[at])
            for at in range(n_samples)
            for route in ("data", "slicing/view")
        },
    }


def fastq_pair(genome, psi, rng):
    mates, shares = ([], []), np.column_stack([psi, 1 - psi]).ravel()
    for (name, exons), share in zip(
        genome.exons.groupby("transcript", sort=False), shares, strict=True
    ):
        text = "".join(
            genome.sequence[start - 1 : end] for start, end in exons[["start", "end"]].to_numpy()
        )
        for number, at in enumerate(
            rng.integers(len(text) - 200, size=rng.poisson(share * len(text)))
        ):
            reads = text[at : at + 75], reverse_complement(text[at + 125 : at + 200])
            for mate, read in zip(mates, reads[:: rng.choice([1, -1])], strict=True):
                mate.append(f"@{name}.{number}\n{read}\n+\n{'I' * 75}\n")
    return [gzip.compress("".join(mate).encode(), 1) for mate in mates]


def ccle(n_lines):
    """Lines whose response to doxorubicin follows the inclusion of every fourth gene's event."""
    genome, rng, files, runs = simulate_genome(11, 1), np.random.default_rng(1), {}, []
    lines = [f"C{at}_{('LUNG', 'SKIN')[at % 2]}" for at in range(n_lines)]
    for at, line in enumerate(lines):
        psi = (
            genome.truth["normal"] + (genome.truth["tumor"] - genome.truth["normal"]) * at / n_lines
        )
        pair = {
            f"ftp.sra.ebi.ac.uk/vol1/SRR{at}_{mate}.fastq.gz": body
            for mate, body in enumerate(fastq_pair(genome, psi.to_numpy(), rng), 1)
        }
        files |= {f"/{path}": body for path, body in pair.items()}
        digests = ";".join(hashlib.md5(body).hexdigest() for body in pair.values())
        runs.append((f"SRR{at}", f"SAMN{at}", line, line, "RNA-Seq", ";".join(pair), digests))
    fields = (
        "run_accession sample_accession sample_alias sample_title library_strategy fastq_ftp "
        "fastq_md5"
    )
    gencode = "/ftp.ebi.ac.uk/pub/databases/gencode/Gencode_human/release_19"
    return (
        files
        | ctrp([line.partition("_")[0] for line in lines])
        | {
            "/www.ebi.ac.uk/ena/portal/api/filereport": tsv(
                pd.DataFrame(runs, columns=fields.split())
            ),
            "/data.broadinstitute.org/ccle/Cell_lines_annotations_20181226.txt": tsv(
                pd.DataFrame({"CCLE_ID": lines, "depMapID": "ACH-0"})
            ),
            f"{gencode}/GRCh37.p13.genome.fa.gz": gzip.compress(
                f">{CONTIG}\n{genome.sequence}\n".encode()
            ),
            f"{gencode}/gencode.v19.annotation.gtf.gz": gtf(genome.exons),
        }
    )


def ctrp(lines):
    """Each line's AUC is its position, and each experiment is listed for two runs."""
    numbers = np.arange(len(lines))
    tables = {
        "data.curves_post_qc": {
            "experiment_id": numbers + 100,
            "master_cpd_id": 7,
            "area_under_curve": numbers,
        },
        "meta.per_experiment": {
            "experiment_id": numbers.repeat(2) + 100,
            "run_id": np.arange(2 * len(lines)),
            "master_ccl_id": numbers.repeat(2),
        },
        "meta.per_cell_line": {"master_ccl_id": numbers, "ccl_name": lines},
        "meta.per_compound": {"master_cpd_id": [7, 8], "cpd_name": ["doxorubicin", "unused"]},
    }
    return {
        CTRP: zipped({f"v20.{name}.txt": tsv(pd.DataFrame(own)) for name, own in tables.items()})
    }


def collections(data):
    sets = data / "gene_sets"
    motifs = (data / "motifs/CISBP-RNA_0.6_Homo_sapiens.meme").read_bytes()
    gaf = "".join(
        f"U\tP{at}\tSIMR{at:03}\tinvolved_in\tGO:0002376\tr\tIDA\t\tP\t\t\tprotein\ttaxon:9606\t20200101\tU\t\t\n"
        for at in range(1, 12)
    )
    members = {
        "../outside.meme": b"-",
        "motif_databases/CISBP-RNA/Homo_sapiens.dna_encoded.meme": b"-",
        "motif_databases/CISBP-RNA/Homo_sapiens.meme": motifs,
    }
    return {
        "/reactome.org/download/current/ReactomePathways.gmt.zip": zipped(
            {
                "ReactomePathways.gmt": gzip.decompress(
                    (sets / "ReactomePathways.gmt.gz").read_bytes()
                )
            }
        ),
        "/purl.obolibrary.org/obo/go/go-basic.obo": gzip.decompress(
            (sets / "goslim_generic.obo.gz").read_bytes()
        ),
        "/current.geneontology.org/annotations/gaf/HUMAN-uniprot.gaf.gz": gzip.compress(
            f"!gaf-version: 2.2\n{gaf}".encode()
        ),
        "/meme-suite.org/meme/meme-software/Databases/motifs/motif_databases.12.25.tgz": tarred(
            members
        ),
    }
