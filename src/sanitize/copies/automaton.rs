//! An Aho-Corasick automaton that tells the longest pattern ending at each byte.
//!
//! General ones list every pattern that ends at a state, which is quadratic for secrets that
//! contain each other, and take several times the memory for a long secret.

use foldhash::HashMap;

/// How much of which pattern has been read. Zero is the start.
pub(super) type State = u32;

const START: State = 0;
const NO_PATTERN: u32 = u32::MAX;

/// Where a state leads.
#[derive(Clone, Copy, Default)]
struct Exits {
    /// The byte that leads to the state after this one. The part of a pattern that no earlier one
    /// shares is a run of such states, so most states need no table.
    onward: Option<u8>,
    has_branches: bool,
}

/// The way into a state.
#[derive(Clone, Copy)]
struct Edge {
    from: State,
    byte: u8,
    to: State,
}

pub(super) struct Automaton {
    exits: Vec<Exits>,
    first_steps: Box<[State; 256]>,
    branches: HashMap<(State, u8), State>,
    /// The edge at which each run begins, after so many bytes of its pattern.
    runs: Vec<(usize, Edge)>,
    /// For each state, the longest proper suffix of its text that is a state too.
    fallbacks: Vec<State>,
    /// For each state, the longest pattern that its text ends with.
    longest: Vec<u32>,
}

impl Automaton {
    pub(super) fn new() -> Self {
        Self {
            exits: vec![Exits::default()],
            first_steps: Box::new([START; 256]),
            branches: HashMap::default(),
            runs: Vec::new(),
            fallbacks: Vec::new(),
            longest: vec![NO_PATTERN],
        }
    }

    /// Adds a pattern under the number `id`, and returns the number that it has: an earlier one if
    /// it is a repeat.
    pub(super) fn insert(&mut self, pattern: &[u8], id: usize) -> usize {
        let mut state = START;
        for (depth, &byte) in pattern.iter().enumerate() {
            let Some(next) = self.follow(state, byte) else {
                let edge = Edge { from: state, byte, to: self.exits.len() as State };
                self.add_run(depth, edge, &pattern[depth + 1..]);
                state = self.exits.len() as State - 1;
                break;
            };
            state = next;
        }
        let longest = &mut self.longest[state as usize];
        *longest = (id as u32).min(*longest);
        *longest as usize
    }

    fn add_run(&mut self, depth: usize, edge: Edge, rest: &[u8]) {
        if edge.from == START {
            self.first_steps[usize::from(edge.byte)] = edge.to;
        } else {
            self.exits[edge.from as usize].has_branches = true;
            self.branches.insert((edge.from, edge.byte), edge.to);
        }
        self.runs.push((depth, edge));
        self.exits
            .extend(rest.iter().map(|&byte| Exits { onward: Some(byte), has_branches: false }));
        self.exits.push(Exits::default());
        self.longest.resize(self.exits.len(), NO_PATTERN);
    }

    /// Works out the fallbacks, shallowest states first. Call it after the last insertion.
    pub(super) fn finish(&mut self) {
        self.fallbacks = vec![START; self.exits.len()];
        let mut waiting = std::mem::take(&mut self.runs);
        waiting.sort_unstable_by_key(|&(depth, _)| std::cmp::Reverse(depth));
        let mut level: Vec<Edge> = Vec::new();
        for depth in 0.. {
            while let Some((_, edge)) = waiting.pop_if(|run| run.0 == depth) {
                level.push(edge);
            }
            if level.is_empty() {
                break;
            }
            level.retain_mut(|edge| {
                let state = edge.to as usize;
                if edge.from != START {
                    self.fallbacks[state] =
                        self.step(self.fallbacks[edge.from as usize], edge.byte);
                }
                if self.longest[state] == NO_PATTERN {
                    self.longest[state] = self.longest[self.fallbacks[state] as usize];
                }
                let next = self.exits[state].onward.map(|byte| Edge {
                    from: edge.to,
                    byte,
                    to: edge.to + 1,
                });
                next.map(|next| *edge = next).is_some()
            });
        }
    }

    #[inline]
    pub(super) fn step(&self, mut state: State, byte: u8) -> State {
        loop {
            match self.follow(state, byte) {
                Some(next) => return next,
                None if state == START => return START,
                None => state = self.fallbacks[state as usize],
            }
        }
    }

    /// The number of the longest pattern that ends with the byte that led to `state`.
    #[inline]
    pub(super) fn longest(&self, state: State) -> Option<usize> {
        Some(self.longest[state as usize]).filter(|&id| id != NO_PATTERN).map(|id| id as usize)
    }

    #[inline]
    fn follow(&self, state: State, byte: u8) -> Option<State> {
        if state == START {
            return Some(self.first_steps[usize::from(byte)]).filter(|&next| next != START);
        }
        match self.exits[state as usize] {
            Exits { onward, .. } if onward == Some(byte) => Some(state + 1),
            Exits { has_branches: true, .. } => self.branches.get(&(state, byte)).copied(),
            _ => None,
        }
    }
}
