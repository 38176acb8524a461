//! Built-ins on IP addresses and CIDR blocks.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use regorus::Value;
use regorus::value::Set;

use super::{
    ALL, Args, Builtin, Context, FIRST, Fault, Outcome, array, builtin, check_members, sequence,
    string,
};
use crate::rego::value;

const MALFORMED: Fault = Fault::Invalid("an argument is not an IP address or a CIDR block");

pub(super) const TABLE: &[Builtin] = &[
    builtin("net.cidr_is_valid", 1, FIRST, |a, _| Ok(Block::cidr(a[0]).is_ok().into())),
    builtin("net.cidr_contains", 2, ALL, |a, _| contains(a[0], a[1]).map(Value::from)),
    builtin("net.cidr_overlap", 2, ALL, |a, _| contains(a[0], a[1]).map(Value::from)),
    builtin("net.cidr_intersects", 2, ALL, |a, _| {
        let (a, b) = (Block::cidr(a[0])?, Block::cidr(a[1])?);
        Ok((a.contains(b) || b.contains(a)).into())
    }),
    builtin("net.cidr_contains_matches", 2, ALL, contains_matches),
    builtin("net.cidr_expand", 1, FIRST, |a, _| {
        let block = Block::cidr(a[0])?;
        check_members((block.last - block.first).saturating_add(1))?;
        let addresses =
            (block.first..=block.last).map(|bits| block.address(bits).to_string().into());
        Ok(addresses.collect::<Set>().into())
    }),
    builtin("net.cidr_merge", 1, FIRST, merge),
];

/// A range of addresses of one family.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Block {
    /// 32 or 128.
    width: u32,
    first: u128,
    last: u128,
}

/// A number whose lowest `bits` bits are set.
fn low_bits(bits: u32) -> u128 {
    u128::MAX.checked_shr(128 - bits).unwrap_or(0)
}

impl Block {
    fn new(address: IpAddr, host_bits: u32) -> Self {
        // As in Go, an IPv4 address is one also when it is written as IPv6.
        let (width, bits) = match if host_bits <= 32 { address.to_canonical() } else { address } {
            IpAddr::V4(address) => (32, address.to_bits().into()),
            IpAddr::V6(address) => (128, address.to_bits()),
        };
        Self { width, first: bits & !low_bits(host_bits), last: bits | low_bits(host_bits) }
    }

    fn cidr(text: &Value) -> Outcome<Self> {
        let parse = |text: &str| {
            let (address, prefix) =
                text.split_once('/').filter(|(_, prefix)| !prefix.starts_with('+'))?;
            let address: IpAddr = address.parse().ok()?;
            let width: u32 = if address.is_ipv4() { 32 } else { 128 };
            Some(Self::new(address, width.checked_sub(prefix.parse().ok()?)?))
        };
        parse(string(text)?).ok_or(MALFORMED)
    }

    fn contains(self, other: Self) -> bool {
        self.width == other.width && self.first <= other.first && other.last <= self.last
    }

    fn address(self, bits: u128) -> IpAddr {
        match self.width {
            32 => Ipv4Addr::from_bits(bits as u32).into(),
            _ => Ipv6Addr::from_bits(bits).into(),
        }
    }

    /// The fewest CIDR blocks that make up the range.
    fn split(self, out: &mut Set) {
        let mut next = Some(self.first);
        while let Some(first) = next.filter(|&first| first <= self.last) {
            let aligned = first.trailing_zeros().min(self.width);
            let host_bits =
                (0..=aligned).rfind(|&bits| first | low_bits(bits) <= self.last).unwrap_or(0);
            out.insert(format!("{}/{}", self.address(first), self.width - host_bits).into());
            next = (first | low_bits(host_bits)).checked_add(1);
        }
    }
}

fn contains(outer: &Value, inner: &Value) -> Outcome<bool> {
    let outer = Block::cidr(outer)?;
    let address = string(inner)?.parse().map(|address| Block::new(address, 0));
    Ok(outer.contains(address.or_else(|_| Block::cidr(inner))?))
}

fn contains_matches(args: &Args<'_>, context: &mut Context) -> Outcome {
    /// Each block with its key. One may also be the first element of an array.
    fn keyed(operand: &Value) -> Vec<(Value, &Value)> {
        let blocks = value::entries(operand).map(|(key, member)| match member {
            Value::Array(tuple) => (key, tuple.first().unwrap_or(member)),
            _ => (key, member),
        });
        blocks.chain(string(operand).ok().map(|_| (operand.clone(), operand))).collect()
    }
    let (outers, inners, mut matches) = (keyed(args[0]), keyed(args[1]), Set::new());
    outers.iter().chain(&inners).for_each(|(_, block)| context.open(block));
    for (outer_key, outer) in &outers {
        for (inner_key, inner) in &inners {
            if contains(outer, inner)? {
                matches.insert(array([outer_key.clone(), inner_key.clone()]));
            }
        }
        check_members(matches.len() as u128)?;
        context.check_time()?;
    }
    Ok(matches.into())
}

fn merge(args: &Args<'_>, context: &mut Context) -> Outcome {
    let blocks = sequence(args[0])?.map(|text| {
        context.open(text);
        // A bare address stands for its classful network.
        match string(text)?.parse::<Ipv4Addr>() {
            Ok(address) => {
                let prefix = 8 * (address.octets()[0].leading_ones().min(2) + 1);
                Ok(Block::new(address.into(), 32 - prefix))
            }
            Err(_) => Block::cidr(text),
        }
    });
    let mut blocks = blocks.collect::<Outcome<Vec<_>>>()?;
    blocks.sort_unstable();
    blocks.dedup_by(|next, joined| {
        let touches = next.width == joined.width && next.first <= joined.last.saturating_add(1);
        joined.last = if touches { joined.last.max(next.last) } else { joined.last };
        touches
    });
    let mut merged = Set::new();
    blocks.into_iter().for_each(|block| block.split(&mut merged));
    Ok(merged.into())
}
