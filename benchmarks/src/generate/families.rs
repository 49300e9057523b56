//! The designs. Each has one bad state, which is reachable exactly when it is `broken`.

use vouch_circuits::{Circuit, Lit};

use super::design::Design;

const FIFO_WIDTH: usize = 2;

/// A counter that wraps halfway, and so is never all ones. Broken, it wraps too late.
pub fn counter(bits: usize, broken: bool) -> Circuit {
    let mut design = Design::new();
    let enable = design.input("enable");
    let count = design.register("count", bits, 0);
    let all_ones = usize::MAX >> (usize::BITS as usize - bits);
    design.cycle(
        &count,
        enable,
        if broken { all_ones } else { all_ones / 2 + 1 },
    );
    let bad = design.equals(&count, all_ones);
    design.finish("all_ones", bad)
}

/// A ring buffer, whose oldest word must be that of a shift register. Broken, it takes a word
/// when full.
pub fn fifo(depth: usize, broken: bool) -> Circuit {
    let mut design = Design::new();
    let (push, pop) = (design.input("push"), design.input("pop"));
    let data = design.inputs("data", FIFO_WIDTH);
    let [ring, shift] = ["ring", "shift"].map(|name| {
        let slots = (0..depth).map(|slot| design.register(&format!("{name}{slot}"), FIFO_WIDTH, 0));
        slots.collect::<Vec<_>>()
    });
    let [write, read] = ["write", "read"].map(|name| design.register_up_to(name, depth - 1));
    let fill = design.register_up_to("fill", depth);

    let (empty, full) = (design.equals(&fill, 0), design.equals(&fill, depth));
    let grows = design.and(push, !full);
    let pushes = if broken { push } else { grows };
    let pops = design.all(&[pop, !push, !empty]);
    for slot in 0..depth {
        let addressed = design.equals(&write, slot);
        let written = design.and(pushes, addressed);
        design.update(&ring[slot], written, &data);
        design.update(
            &shift[slot],
            pushes,
            if slot == 0 { &data } else { &shift[slot - 1] },
        );
    }
    design.cycle(&write, pushes, depth - 1);
    design.cycle(&read, pops, depth - 1);
    let (changes, next_fill) = (design.or(grows, pops), design.step(&fill, push));
    design.update(&fill, changes, &next_fill);

    let (oldest, expected) = (
        design.select(&ring, &read, 0),
        design.select(&shift, &fill, 1),
    );
    let mismatch = design.differ(&oldest, &expected);
    let bad = design.and(!empty, mismatch);
    design.finish("wrong_word", bad)
}

/// A round-robin arbiter that never grants two requests. Broken, its last client ignores `busy`.
pub fn arbiter(clients: usize, broken: bool) -> Circuit {
    let mut design = Design::new();
    let request = design.inputs("request", clients);
    let grant = design.register("grant", clients, 0);
    let turn = design.register_up_to("turn", clients - 1);
    let busy = design.latch("busy", false);

    let mut next_grant = Vec::new();
    for client in 0..clients {
        let free = if broken && client == clients - 1 {
            Lit::TRUE
        } else {
            !busy
        };
        let its_turn = design.equals(&turn, client);
        let offered = design.and(its_turn, free);
        let allowed = design.or(offered, grant[client]);
        next_grant.push(design.and(request[client], allowed));
    }
    let next_busy = design.any(&next_grant);
    design.update(&grant, Lit::TRUE, &next_grant);
    design.update(&[busy], Lit::TRUE, &[next_busy]);
    design.cycle(&turn, Lit::TRUE, clients - 1);
    let bad = design.at_least_two(&grant);
    design.finish("two_grants", bad)
}

/// Stations that pass a token round, so that at most one is critical. Broken, the last one
/// passes the token on as it enters.
pub fn token_ring(stations: usize, broken: bool) -> Circuit {
    let mut design = Design::new();
    let want = design.inputs("want", stations);
    let token = design.register("token", stations, 1);
    let critical = design.register("critical", stations, 0);

    let passes: Vec<Lit> = (0..stations)
        .map(|at| {
            let idle = if broken && at == stations - 1 {
                Lit::TRUE
            } else {
                !want[at]
            };
            design.all(&[token[at], !critical[at], idle])
        })
        .collect();
    for at in 0..stations {
        let keeps = design.and(token[at], !passes[at]);
        let holds = design.or(keeps, passes[(at + stations - 1) % stations]);
        let allowed = design.or(token[at], critical[at]);
        let enters = design.and(want[at], allowed);
        design.update(&[token[at], critical[at]], Lit::TRUE, &[holds, enters]);
    }
    let bad = design.at_least_two(&critical);
    design.finish("two_critical", bad)
}
