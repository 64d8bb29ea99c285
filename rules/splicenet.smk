include: "functions/splicenet.smk"


rule splicenet_nodes:
    """Build each isoform's matrix of exons, and its basis in each group."""
    input:
        unpack(get_contrast),
        unpack(of_analysis(splicenet_plan.input_files)),
        unpack(get_gene_sets),
    output:
        nodes=temp("results/{analysis}/pairs/nodes.tsv"),
        bases=temp("results/{analysis}/pairs/bases.npz"),
        record=temp("results/{analysis}/pairs/nodes.json"),
    log:
        "logs/{analysis}/splicenet_nodes.log",
    wildcard_constraints:
        analysis=analyses_with("splicenet"),
    conda:
        "../envs/isoprism.yaml"
    threads: 4
    resources:
        **costs("splicenet_nodes"),
    params:
        basis=basis("splicenet_nodes"),
        settings=only_settings(*NODE_KEYS, "level", "genes", "pathways", "against_all"),
    script:
        "../scripts/splicenet_nodes.py"


rule splicenet_block:
    """Test a share of all pairs, and hold the strongest."""
    input:
        rules.splicenet_nodes.output.bases,
    output:
        temp("results/{analysis}/pairs/{block}_of_{of}.npz"),
    log:
        "logs/{analysis}/pairs/{block}_of_{of}.log",
    wildcard_constraints:
        block="[0-9]+",
        of="[0-9]+",
    conda:
        "../envs/isoprism.yaml"
    threads: 8
    resources:
        **costs("splicenet_block", minutes=60),
    params:
        basis=basis("splicenet_block"),
        settings=only_settings(*EDGE_KEYS, "within_gene"),
    script:
        "../scripts/splicenet_block.py"


rule splicenet:
    """Correct over all pairs, and write the edges, their changes, the hubs and GraphML."""
    input:
        **rules.splicenet_nodes.output,
        blocks=get_network_blocks,
    output:
        result("results/{analysis}/edges.tsv", "splicenet_edges", "edges"),
        multiext("results/{analysis}/", "differential.tsv", "hubs.tsv", "networks.tsv", "nodes.tsv"),
        graph="results/{analysis}/network.graphml",
        record="results/{analysis}/run.json",
    log:
        "logs/{analysis}/splicenet.log",
    wildcard_constraints:
        analysis=analyses_with("splicenet"),
    conda:
        "../envs/isoprism.yaml"
    threads: 1
    resources:
        **costs("splicenet"),
    params:
        basis=basis("splicenet"),
        settings=only_settings(*EDGE_KEYS),
    script:
        "../scripts/splicenet.py"


rule splicenet_known:
    """Score the trace test and canonical correlation against known edges."""
    input:
        unpack(get_contrast),
        unpack(of_analysis(splicenet_plan.input_files)),
        known=analysis_setting("known_edges"),
    output:
        multiext("results/{analysis}/", "known_edges.tsv", "known_pairs.tsv"),
        record="results/{analysis}/known.json",
    log:
        "logs/{analysis}/splicenet_known.log",
    wildcard_constraints:
        analysis=analyses_with("splicenet_known"),
    conda:
        "../envs/isoprism.yaml"
    threads: 2
    resources:
        **costs("splicenet_known"),
    params:
        basis=basis("splicenet_known"),
        settings=only_settings(*NODE_KEYS, "fdr", "significance_level"),
    script:
        "../scripts/splicenet_known.py"


rule splicenet_simulation:
    """Measure size, power and F-score on simulated pairs of genes."""
    output:
        result("results/{analysis}/simulation.tsv", "simulation", "error rates and power"),
        record="results/{analysis}/run.json",
    log:
        "logs/{analysis}/splicenet_simulation.log",
    wildcard_constraints:
        analysis=analyses_with("splicenet_simulation"),
    conda:
        "../envs/isoprism.yaml"
    threads: 8
    resources:
        **costs("splicenet_simulation", minutes=120),
    params:
        basis=basis("splicenet_simulation"),
        settings=analysis_settings(),
    script:
        "../scripts/splicenet_simulation.py"
