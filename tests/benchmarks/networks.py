"""Time fitting, sampling, prediction and queries beside bnlearn, pyAgrum and pgmpy.

python tests/benchmarks/networks.py [fit] [sample] [predict] [query] [posteriors] [NETWORK...]
"""

import logging
import sys
import time
import warnings
from pathlib import Path

import numpy as np

import razorbn
from harness import DATA, STANDARD_CASES, best_time, network, new_seed, show_header, show_row
from peers import bnlearn, installed

PEERS = "bnlearn", "pyAgrum", "pgmpy"
SLOW_ROWS = 200  # peers that answer row by row get this many, and their time is scaled up

_R_SETUP = """
fitted <- read.bif("network.bif")
graph <- bn.net(fitted)
for (name in names(data)) data[[name]] <- factor(data[[name]], dimnames(fitted[[name]]$prob)[[1]])
"""


def disguised(model, rng):
    """Give a network fresh names, and so a fresh order of variables."""
    names = {
        old: f"v{n:05}"
        for old, n in zip(model.dag.variables, rng.permutation(len(model.states)), strict=True)
    }
    dag = razorbn.DAG(names.values(), [(names[a], names[b]) for a, b in model.dag.arcs])
    olds, tables = np.argsort(list(names.values())), []
    for old in olds:
        parents = model.axes[old]
        axes = np.argsort([names[model.dag.variables[parent]] for parent in parents])
        table = model.tables[old].reshape(*(model.levels[parent] for parent in parents), -1)
        tables.append(table.transpose(*axes, len(parents)).reshape(model.tables[old].shape).copy())
    states = tuple(tuple(f"s{at}" for at in range(model.levels[old])) for old in olds)
    return razorbn.Network(dag, states, tuple(tables))


def frame_of(model, rows, rng, blank=0.0):
    frame = model.sample(rows, seed=int(rng.integers(2**31))).to_pandas()
    return frame[rng.permutation(frame.columns)].mask(rng.random(frame.shape) < blank)


def in_r(call, model, frame):
    bif = razorbn.formats.get("bif")().encode(model, Path("network.bif")).decode()
    return bnlearn(call, frame, setup=_R_SETUP, files={"network.bif": bif})[0]


def timed(function):
    return best_time(function)[0]


def compare(label, ours, **peers):
    """Print a row of milliseconds. Each peer is a function that returns its own seconds."""
    ours()  # loads the kernels
    own, theirs = timed(ours), {name: peer() for name, peer in peers.items() if installed(name)}
    cells = [1000 * theirs[name] if name in theirs else "" for name in PEERS]
    show_row(label, 1000 * own, *cells, min(theirs.values()) / own if theirs else "")


def fit(name, model, rows, rng):
    frame = frame_of(model, rows, rng)

    def pyagrum():
        import pyagrum as gum

        template = razorbn.convert(model, "pyagrum")

        def run():
            learner = gum.BNLearner(frame, template)
            learner.setNumberOfThreads(2)
            learner.useBDeuPrior(1)
            return learner.learnParameters(template.dag())

        return timed(run)

    def pgmpy():
        foreign = razorbn.convert(model, "pgmpy")
        return timed(lambda: foreign.fit(frame))

    compare(
        f"fit, {name}, {rows:,} rows",
        lambda: razorbn.fit(model.dag, frame),
        bnlearn=lambda: min(
            in_r(f'bn.fit(graph, data, method = "{how}")', model, frame) for how in ("mle", "bayes")
        ),
        pyAgrum=pyagrum,
        pgmpy=pgmpy,
    )


def sample(name, model, rows, rng):
    def pyagrum():
        import pyagrum as gum

        generator = gum.BNDatabaseGenerator(foreign := razorbn.convert(model, "pyagrum"))
        return timed(lambda: foreign and generator.drawSamples(rows))

    def pgmpy():
        from pgmpy.sampling import BayesianModelSampling

        sampler = BayesianModelSampling(razorbn.convert(model, "pgmpy"))
        return timed(lambda: sampler.forward_sample(rows, show_progress=False))

    peers = {
        "bnlearn": lambda: in_r(f"rbn(fitted, {rows})", model, frame_of(model, 1, rng)),
        "pyAgrum": pyagrum,
        "pgmpy": pgmpy,
    }
    compare(f"sample, {name}, {rows:,} rows", lambda: model.sample(rows), **peers)
    compare(
        "the same, as a pandas frame",
        lambda: model.sample(rows).to_pandas(),
        bnlearn=peers["bnlearn"],
    )


def predict(name, model, rows, rng):
    """The target has the most neighbours. Each peer takes its quickest way to the posterior."""
    dag = model.dag
    target = max(dag.variables, key=lambda v: len(dag.parents(v)) + len(dag.children(v)))
    blanket = {v for child in (target, *dag.children(target)) for v in (child, *dag.parents(child))}
    for blank in (0.0, 0.2):
        frame = frame_of(model, rows, rng, blank).drop(columns=target)
        needed = frame if blank else frame[sorted(blanket - {target})]
        few = needed[:SLOW_ROWS]

        def pyagrum(few=few):
            import pyagrum as gum

            engine = gum.LazyPropagation(foreign := razorbn.convert(model, "pyagrum"))
            engine.addTarget(target)
            cases = [row.dropna().to_dict() for _, row in few.iterrows()]

            def run():
                for evidence in cases:
                    engine.setEvidence(evidence)
                    engine.posterior(target)
                return foreign

            return timed(run) * rows / len(few)

        def pgmpy(few=few):
            from pgmpy.inference import VariableElimination

            engine = VariableElimination(razorbn.convert(model, "pgmpy"))
            cases = [row.dropna().to_dict() for _, row in few[:20].iterrows()]
            seconds = timed(lambda: [engine.query([target], e, show_progress=False) for e in cases])
            return seconds * rows / len(cases)

        def bnlearn(few=few):
            call = f'predict(fitted, "{target}", data, method = "bayes-lw")'
            return in_r(call, model, few) * rows / len(few)

        compare(
            f"predict, {name}, {rows:,} rows, {blank:.0%} blank",
            lambda frame=frame: model.predict(frame, target).values,
            pyAgrum=pyagrum,
            pgmpy=pgmpy,
            **({} if blank else {"bnlearn": bnlearn}),  # it does not sum out blanks
        )
    frame = frame_of(model, rows, rng)
    compare(
        "complete rows, against bnlearn's look-up from the parents alone",
        lambda: model.predict(frame, target).values,
        bnlearn=lambda: in_r(f'predict(fitted, "{target}", data)', model, frame),
    )


def questions(model, count, observed, rng):
    """Draw targets, and evidence that is possible."""
    for _, row in frame_of(model, count, rng).iterrows():
        target, *seen = rng.choice(model.dag.variables, observed + 1, replace=False).tolist()
        yield target, {name: row[name] for name in seen}


def query(name, model, _, rng):
    size = len(model.states)
    for observed in sorted({0, 3, size // 5, size // 2}):
        cases = list(questions(model, 40, observed, rng))

        def pyagrum(cases=cases):
            import pyagrum as gum

            foreign = razorbn.convert(model, "pyagrum")

            def run(engine):
                for target, evidence in cases:
                    engine.setEvidence(evidence)
                    engine.setTargets({target})
                    engine.posterior(target)

            engines = [gum.LazyPropagation(foreign), gum.VariableElimination(foreign)]
            return min(timed(lambda engine=engine: run(engine)) for engine in engines)

        compare(
            f"40 queries, {name}, {observed} observed",
            lambda cases=cases: [model.query(*case) for case in cases],
            pyAgrum=pyagrum,
        )


def posteriors(names, rng):
    import pyagrum as gum

    show_header("Network", "Queries", "Sampled", "Largest difference", "razorbn s", "pyAgrum s")
    for name in names or sorted(p.name.split(".")[0] for p in DATA.glob("networks/*.bif*")):
        model, worst, sampled, seconds = disguised(network(name), rng), 0.0, 0, np.zeros(2)
        peer = gum.LazyPropagation(foreign := razorbn.convert(model, "pyagrum"))
        cases = [case for seen in (0, 2, 5, 7) for case in questions(model, 10, seen, rng)]
        model.query(*cases[0])
        for target, evidence in cases:
            times = [time.perf_counter()]
            ours = model.query(target, evidence)
            times.append(time.perf_counter())
            peer.setEvidence(evidence)
            peer.setTargets({target})
            theirs = peer.posterior(target).toarray()
            seconds += np.diff([*times, time.perf_counter()])
            worst, sampled = (
                max(worst, *abs(theirs - list(ours.values()))),
                sampled + (not ours.exact),
            )
        show_row(name, len(cases), sampled, float(worst), *seconds.tolist())
        del peer, foreign


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    jobs = {job.__name__: job for job in (fit, sample, predict, query)}
    names = [word for word in sys.argv[1:] if word not in (*jobs, "posteriors")]
    generator = np.random.default_rng(new_seed())
    if "posteriors" in sys.argv:
        posteriors(names, generator)
        sys.exit()
    show_header("Milliseconds", "razorbn", *PEERS, "Times the fastest")
    for job in [job for word, job in jobs.items() if word in sys.argv] or jobs.values():
        for case in names or ["alarm", "andes"]:
            job(
                case, disguised(network(case), generator), STANDARD_CASES.get(case, 5000), generator
            )
