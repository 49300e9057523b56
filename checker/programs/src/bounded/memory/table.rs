//! A map from numbers whose copies share what they have not changed.

use std::rc::Rc;

const DIGIT_BITS: u32 = 4;
const FAN_OUT: usize = 1 << DIGIT_BITS;

/// Counts the nodes of tables, to estimate their memory: each node holds a copy of it.
#[derive(Clone, Default)]
pub struct Census(Rc<()>);

impl Census {
    pub fn count(&self) -> usize {
        Rc::strong_count(&self.0) - 1
    }
}

type Link<T> = Option<Rc<(Node<T>, Census)>>;

#[derive(Clone)]
enum Node<T> {
    Leaf([Option<T>; FAN_OUT]),
    Branch([Link<T>; FAN_OUT]),
}

/// A radix tree, as high as its greatest key needs.
#[derive(Clone)]
pub struct Table<T> {
    root: Link<T>,
    /// The number of branches above each leaf.
    height: u32,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table {
            root: None,
            height: 0,
        }
    }
}

/// Tables are equal if one is an unchanged copy of the other.
impl<T> PartialEq for Table<T> {
    fn eq(&self, other: &Self) -> bool {
        self.root.as_ref().map(Rc::as_ptr) == other.root.as_ref().map(Rc::as_ptr)
    }
}

fn digit(key: u64, height: u32) -> usize {
    (key >> (DIGIT_BITS * height)) as usize % FAN_OUT
}

impl<T: Clone + PartialEq> Table<T> {
    pub fn is_empty(&self) -> bool {
        self.root.is_none()
    }

    pub fn get(&self, key: u64) -> Option<&T> {
        let mut link = self.root.as_ref().filter(|_| self.has_room_for(key))?;
        for height in (0..=self.height).rev() {
            match &link.0 {
                Node::Leaf(values) => return values[digit(key, 0)].as_ref(),
                Node::Branch(links) => link = links[digit(key, height)].as_ref()?,
            }
        }
        None
    }

    /// The census counts the nodes.
    pub fn entry(&mut self, key: u64, census: &Census) -> &mut Option<T> {
        while !self.has_room_for(key) {
            self.height += 1;
            if let Some(root) = self.root.take() {
                let mut links: [Link<T>; FAN_OUT] = Default::default();
                links[0] = Some(root);
                self.root = Some(Rc::new((Node::Branch(links), census.clone())));
            }
        }
        let (mut link, mut height) = (&mut self.root, self.height);
        loop {
            let node = link.get_or_insert_with(|| match height {
                0 => Rc::new((Node::Leaf(Default::default()), census.clone())),
                _ => Rc::new((Node::Branch(Default::default()), census.clone())),
            });
            match &mut Rc::make_mut(node).0 {
                Node::Leaf(values) => return &mut values[digit(key, 0)],
                Node::Branch(links) => link = &mut links[digit(key, height)],
            }
            height -= 1;
        }
    }

    /// In ascending order.
    pub fn keys(&self) -> Vec<u64> {
        self.differences(&Table::default())
    }

    /// The keys at which two tables differ, in ascending order and in time that grows with them.
    pub fn differences(&self, other: &Table<T>) -> Vec<u64> {
        let mut keys = Vec::new();
        let sides = [self, other].map(|table| (table.root.as_deref(), table.height));
        compare(sides, self.height.max(other.height), 0, &mut keys);
        keys
    }

    fn has_room_for(&self, key: u64) -> bool {
        key >> (DIGIT_BITS * self.height) < FAN_OUT as u64
    }
}

/// A node with its height. One that is too low stands for the leftmost of its height.
type Subtree<'a, T> = (Option<&'a (Node<T>, Census)>, u32);

fn compare<T: PartialEq>(sides: [Subtree<T>; 2], height: u32, prefix: u64, keys: &mut Vec<u64>) {
    let [left, right] = sides.map(|side| side.0.map(std::ptr::from_ref));
    if left == right {
        return;
    }
    for at in 0..FAN_OUT {
        let key = prefix << DIGIT_BITS | at as u64;
        if height == 0 {
            let [left, right] = sides.map(|side| match side.0 {
                Some((Node::Leaf(values), _)) => values[at].as_ref(),
                _ => None,
            });
            keys.extend((left != right).then_some(key));
            continue;
        }
        let below = sides.map(|(node, own)| match node {
            Some((Node::Branch(links), _)) if own == height => (links[at].as_deref(), own - 1),
            _ => (node.filter(|_| at == 0), own),
        });
        compare(below, height - 1, key, keys);
    }
}
