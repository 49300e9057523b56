//! The obligations of `docs/certifier.md`, decided by enumeration.

use vouch_circuits::{Circuit, Lit};

use super::explicit::{Step, all_latches};

/// The first obligation that fails, for a stratified witness with a one-to-one mapping.
pub fn first_failure(
    model: &Circuit,
    witness: &Circuit,
    mapping: &[[Lit; 2]],
    interventions: &[[Lit; 2]],
) -> Option<&'static str> {
    let (model_steps, steps, latches) = (
        Step::every(model),
        Step::every(witness),
        all_latches(witness),
    );
    let shared = |circuit: &Circuit, side: usize| {
        let is_shared = |&index: &usize| {
            mapping
                .iter()
                .any(|pair| pair[side].var() == circuit.latch_lit(index).var())
        };
        all_latches(circuit)
            .into_iter()
            .filter(is_shared)
            .collect::<Vec<_>>()
    };
    let (k_witness, k_model) = (shared(witness, 0), shared(model, 1));
    let joint: Vec<(&Step, &Step)> = (model_steps.iter().filter(|m| m.allowed()))
        .flat_map(|m| steps.iter().map(move |w| (m, w)))
        .filter(|(m, w)| mapping.iter().all(|pair| w.get(pair[0]) == m.get(pair[1])))
        .collect();
    let joint_pairs = || {
        joint
            .iter()
            .flat_map(|s| joint.iter().map(move |t| (s.0, s.1, t.0, t.1)))
    };
    let guard = |w: &Step| w.allowed() && w.good();
    let guarded = || steps.iter().filter(|w| guard(w));
    let edges = || {
        guarded().flat_map(|s| {
            steps
                .iter()
                .filter(|t| t.allowed() && s.leads_to(t, &latches))
                .map(move |t| (s, t))
        })
    };
    let safety = [
        (
            "Reset",
            joint
                .iter()
                .all(|(m, w)| !m.is_reset(&k_model) || w.is_reset(&k_witness) && w.allowed()),
        ),
        (
            "Transition",
            joint_pairs().all(|(m_s, w_s, m_t, w_t)| {
                !(m_s.leads_to(m_t, &k_model) && w_s.allowed())
                    || w_s.leads_to(w_t, &k_witness) && w_t.allowed()
            }),
        ),
        ("Safety", joint.iter().all(|(m, w)| !guard(w) || m.good())),
        (
            "Base",
            steps
                .iter()
                .all(|w| !(w.is_reset(&latches) && w.allowed()) || w.good()),
        ),
        ("Inductive", edges().all(|(_, t)| t.good())),
    ];
    let failed = |&(name, holds): &(&'static str, bool)| (!holds).then_some(name);
    if model.justice.is_empty() || safety.iter().any(|(_, holds)| !holds) {
        return safety.iter().find_map(failed);
    }

    let between = |x: &Step, y: &Step| {
        let forced: Vec<_> = interventions
            .iter()
            .map(|&[signal, stand_in]| (stand_in, y.get(signal)))
            .collect();
        Step::new(witness, x.values[1..].iter().copied(), &forced)
    };
    let ranked = |x: &Step, y: &Step| {
        let xy = between(x, y);
        witness
            .justice
            .iter()
            .all(|own| !(xy.all(own) && xy.all(&witness.fairness)))
    };
    // For each of the model's properties, its literals and fairness with their counterparts.
    let paired = |index: usize| {
        let own = witness.justice.get(index).map_or(&[][..], Vec::as_slice);
        let zip = |theirs: &[Lit], ours: &[Lit]| {
            theirs
                .iter()
                .copied()
                .zip(ours.iter().copied().chain([Lit::FALSE; 9]))
                .collect::<Vec<_>>()
        };
        [
            zip(&model.justice[index], own),
            zip(&model.fairness, &witness.fairness),
        ]
        .concat()
    };
    let properties: Vec<_> = (0..model.justice.len()).map(paired).collect();
    let signals = [witness.justice.concat(), witness.fairness.clone()].concat();
    let liveness = [
        (
            "Liveness",
            joint_pairs()
                .filter(|(_, w_s, _, w_t)| guard(w_s) && guard(w_t) && w_s.leads_to(w_t, &latches))
                .all(|(m_s, w_s, _, w_t)| {
                    let st = between(w_s, w_t);
                    properties
                        .iter()
                        .flatten()
                        .all(|&(theirs, ours)| st.get(ours) || !m_s.get(theirs))
                }),
        ),
        ("Decrease", edges().all(|(s, t)| ranked(t, s))),
        (
            "Closure",
            edges().all(|(s, t)| guarded().all(|u| !ranked(s, u) || ranked(t, u))),
        ),
        (
            "Consistent",
            edges().filter(|(s, t)| ranked(s, t)).all(|(s, t)| {
                guarded()
                    .filter(|u| t.leads_to(u, &latches) && ranked(t, u))
                    .all(|u| {
                        let (st, tu) = (between(s, t), between(t, u));
                        signals.iter().all(|&lit| st.get(lit) || !tu.get(lit))
                    })
            }),
        ),
        (
            "Coverage",
            edges().filter(|(s, t)| ranked(s, t)).all(|(s, t)| {
                let st = between(s, t);
                properties
                    .iter()
                    .all(|pairs| pairs.iter().any(|&(_, ours)| !st.get(ours)))
            }),
        ),
    ];
    liveness.iter().find_map(failed)
}
