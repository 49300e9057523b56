//! Certifying evidence about a circuit or a BTOR2 model.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use vouch_certifier::{Claim, Options, Outcome};
use vouch_certify_circuits::{Prepared, has_property, property};
use vouch_certify_explain::Explainer;
use vouch_circuits::{Circuit, PropertyId};
use vouch_claims::{Scope, Selection};
use vouch_evidence::circuits::Evidence;
use vouch_evidence::words::Counterexample;
use vouch_source::{Error, Source};

use crate::model::Judgement;
use crate::pair::Pair;

pub struct Hardware {
    name: String,
    words: Option<vouch_certify_words::Prepared<vouch_words::Model>>,
    /// For BTOR2, made once some evidence needs it.
    circuit: OnceCell<Result<Prepared<Circuit>, Error>>,
    /// The names of properties that look like a list of positions.
    names_with_commas: BTreeSet<String>,
}

impl Hardware {
    pub fn read(source: &Source) -> Result<Hardware, Error> {
        let (words, circuit) = if vouch_words::recognises(&source.bytes) {
            let words = source.parse(vouch_words::Model::parse)?;
            (
                Some(vouch_certify_words::Prepared::new(words)),
                OnceCell::new(),
            )
        } else {
            (
                None,
                Ok(Prepared::new(source.parse(Circuit::parse)?)).into(),
            )
        };
        let mut model = Hardware {
            name: source.name.clone(),
            words,
            circuit,
            names_with_commas: BTreeSet::new(),
        };
        let outline = model.outline();
        let names = (outline.properties()).filter_map(|id| outline.property_name(id));
        model.names_with_commas = names
            .filter(|name| name.contains(','))
            .map(String::from)
            .collect();
        Ok(model)
    }

    /// A circuit with the model's properties.
    pub fn outline(&self) -> &Circuit {
        match &self.words {
            Some(words) => words.outline(),
            None => self.circuit().expect("it has been read").circuit(),
        }
    }

    pub fn certify(
        &self,
        pair: &Pair,
        source: Source,
        mut options: Options,
    ) -> Result<Judgement, Error> {
        let asked = self.select(pair.property.as_deref(), pair.assume.as_deref());
        let asked = asked.map_err(|error| error.in_file(&self.name))?;
        let in_evidence = |error: Error| error.in_file(&source.name);
        let (scope, proof) = Scope::of_circuit_evidence(&source.bytes).map_err(in_evidence)?;
        let stated = self.select(scope.property.as_deref(), scope.assume.as_deref());
        let stated = stated.map_err(in_evidence)?;

        // What the evidence claims less than was asked, it gets only if nothing is expected.
        let mut judgement = Judgement::default();
        let mut assumed = BTreeSet::from_iter(asked.assumed.iter().copied());
        let unasked = Vec::from_iter(
            stated
                .assumed
                .iter()
                .copied()
                .filter(|&id| assumed.insert(id)),
        );
        let mut selection = Selection {
            assumed: Vec::from_iter(assumed),
            checked: asked.checked,
        };
        if let Some(list) = Selection::list(&unasked) {
            judgement.lacks(
                format!("assumes {}", self.named(&unasked)),
                "--assume",
                &list,
            );
        }
        let wanted = || self.outline().properties().count() - selection.assumed.len();
        if selection.checked.is_empty()
            && !stated.checked.is_empty()
            && stated.checked.len() < wanted()
        {
            let (names, list) = (
                self.named(&stated.checked),
                Selection::list(&stated.checked),
            );
            judgement.lacks(
                format!("is only about {names}"),
                "--property",
                &list.unwrap_or_default(),
            );
            judgement.qualifications.push(format!("only for {names}"));
            selection.checked = stated.checked;
        }
        if !selection.assumed.is_empty() {
            (judgement.qualifications).push(format!("assuming {}", self.named(&selection.assumed)));
        }
        if let Some(last) = scope.bound {
            judgement
                .qualifications
                .insert(0, format!("up to step {last}"));
        }
        if !judgement.qualifications.is_empty() {
            judgement.claimed = Some(Scope {
                bound: scope.bound,
                property: Selection::list(&selection.checked),
                assume: Selection::list(&selection.assumed),
                ..Scope::default()
            });
        }
        if judgement.falls_short(pair, scope.bound) {
            return Ok(judgement);
        }

        options.properties = selection.checked.clone();
        let is_word_level = match (proof, &self.words) {
            (_, None) => false,
            (Some(bytes), _) => Counterexample::recognises(bytes) || vouch_words::recognises(bytes),
            (None, Some(words)) => words.model().has_large_array() || self.circuit().is_err(),
        };
        judgement.outcome = match is_word_level {
            true => self.certify_words(proof, &scope, &selection, &source, &options)?,
            false => {
                let circuit = self.circuit()?.circuit();
                let evidence = proof.map(|bytes| Evidence::parse(bytes, circuit));
                let evidence = evidence.transpose().map_err(in_evidence)?;
                drop(source);
                self.certify_bits(evidence, &scope, &selection, &options)?
            }
        };
        if scope.bound.is_some() && judgement.outcome.claim == Some(Claim::Safe) {
            judgement.outcome.claim = Some(Claim::Bounded);
        }
        Ok(judgement)
    }

    fn certify_words(
        &self,
        proof: Option<&[u8]>,
        scope: &Scope,
        selection: &Selection,
        source: &Source,
        options: &Options,
    ) -> Result<Outcome, Error> {
        let whole = self.words.as_ref().expect("the model is BTOR2");
        let constrained = (!selection.assumed.is_empty()).then(|| {
            let mut model = whole.model().clone();
            for (index, name) in selection.assumptions(whole.outline()) {
                model.assume(index, Some(name));
            }
            vouch_certify_words::Prepared::new(model)
        });
        let model = constrained.as_ref().unwrap_or(whole);
        let in_evidence = |error: Error| error.in_file(&source.name);
        match proof {
            Some(bytes) if Counterexample::recognises(bytes) => {
                model.certify(&Counterexample::parse(bytes).map_err(in_evidence)?, options)
            }
            Some(bytes) => {
                let witness = vouch_words::Model::parse(bytes).map_err(in_evidence)?;
                model.certify_witness(&witness, options)
            }
            None => {
                model.certify_bound(scope.bound.expect("there is one without a proof"), options)
            }
        }
    }

    fn certify_bits(
        &self,
        evidence: Option<Evidence>,
        scope: &Scope,
        selection: &Selection,
        options: &Options,
    ) -> Result<Outcome, Error> {
        let whole = self.circuit()?;
        let constrained = (!selection.assumed.is_empty()).then(|| {
            let mut circuit = whole.circuit().clone();
            selection.constrain(whole.circuit(), &mut circuit);
            Prepared::new(circuit)
        });
        let (model, dimacs) = (
            constrained.as_ref().unwrap_or(whole),
            options.dimacs.as_deref(),
        );
        match evidence {
            Some(evidence) => model.certify(&evidence, options, &Explainer { dimacs }),
            None => {
                model.certify_bound(scope.bound.expect("there is one without a proof"), options)
            }
        }
    }

    fn circuit(&self) -> Result<&Prepared<Circuit>, Error> {
        let blast = || {
            let words = self.words.as_ref().expect("otherwise there is a circuit");
            words.model().to_circuit().map(Prepared::new)
        };
        (self.circuit.get_or_init(blast).as_ref())
            .map_err(|error| error.clone().in_file(&self.name))
    }

    /// Without a list of properties, none is listed as checked.
    fn select(&self, property: Option<&str>, assume: Option<&str>) -> Result<Selection, Error> {
        let outline = self.outline();
        // A plain list needs no search through all names, which each pair would repeat.
        let position =
            |id: &str| PropertyId::parse(id.as_bytes()).filter(|&id| has_property(outline, id));
        let plain = match property {
            Some(ids) if self.names_with_commas.contains(ids) => None,
            Some(ids) => ids.split(',').map(position).collect(),
            None => Some(Vec::new()),
        };
        if let (Some(mut checked), None) = (plain, assume) {
            let mut seen = BTreeSet::new();
            checked.retain(|&id| seen.insert(id));
            let assumed = Vec::new();
            return Ok(Selection { checked, assumed });
        }
        let mut selection = Selection::new(outline, property, assume)?;
        selection.checked.retain(|_| property.is_some());
        Ok(selection)
    }

    fn named(&self, ids: &[PropertyId]) -> String {
        Vec::from_iter(ids.iter().map(|&id| property(self.outline(), id))).join(", ")
    }
}
