//! Places in the TOML of a shot, and the values at them.

use toml_edit::{Array, DocumentMut, InlineTable, Item, Value};

/// The way from the top of a shot to one value, such as `lights`, 2, `params`, `from`. A key sorts before those within it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ShotKey(pub Vec<KeyStep>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum KeyStep {
    Name(String),
    Index(usize),
}

impl KeyStep {
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Name(name) => Some(name),
            Self::Index(_) => None,
        }
    }

    pub fn within<'a>(&self, item: &'a Item) -> Option<&'a Item> {
        match self {
            Self::Name(name) => item.get(name),
            Self::Index(index) => item.get(index),
        }
    }
}

impl ShotKey {
    pub fn top(name: &str) -> Self {
        Self::default().key(name)
    }

    pub fn camera(name: &str) -> Self {
        Self::top("camera").key(name)
    }

    pub fn key(&self, name: &str) -> Self {
        Self([&self.0[..], &[KeyStep::Name(name.into())]].concat())
    }

    pub fn at(&self, index: usize) -> Self {
        Self([&self.0[..], &[KeyStep::Index(index)]].concat())
    }

    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    /// Of its last step.
    pub fn name(&self) -> &str {
        self.0.last().and_then(KeyStep::name).unwrap_or_default()
    }

    pub fn is_parameter(&self) -> bool {
        matches!(self.parent().name(), "params" | "surface_params")
    }

    pub fn item_in<'a>(&self, shot: &'a DocumentMut) -> Option<&'a Item> {
        let mut steps = self.0.iter();
        steps.try_fold(shot.as_item(), |item, step| step.within(item))
    }

    /// Without its comments and its layout, however it is written.
    pub fn value_in(&self, shot: &DocumentMut) -> Option<Value> {
        value_of(self.item_in(shot)?)
    }

    /// The keys of the table that is here.
    pub fn entries_in(&self, shot: &DocumentMut) -> Vec<Self> {
        let table = self.item_in(shot).and_then(Item::as_table_like);
        let entries = table.into_iter().flat_map(|table| table.iter());
        entries.map(|(name, _)| self.key(name)).collect()
    }

    /// The items of the list that is here.
    pub fn items_in(&self, shot: &DocumentMut) -> Vec<Self> {
        let items = (0..).map(|index| self.at(index));
        items
            .take_while(|key| key.item_in(shot).is_some())
            .collect()
    }

    /// This key at the top of the shot, and in each of its objects.
    pub fn everywhere_in(&self, shot: &DocumentMut) -> Vec<Self> {
        let objects = Self::top("objects").items_in(shot).into_iter();
        let owners = [Self::default()].into_iter().chain(objects);
        owners
            .map(|owner| Self([owner.0, self.0.clone()].concat()))
            .collect()
    }
}

pub fn value_of(item: &Item) -> Option<Value> {
    item.clone().into_value().ok().as_ref().map(bare)
}

fn bare(value: &Value) -> Value {
    match value {
        Value::Array(items) => Array::from_iter(items.iter().map(bare)).into(),
        Value::InlineTable(table) => {
            InlineTable::from_iter(table.iter().map(|(name, value)| (name, bare(value)))).into()
        }
        single => {
            let mut single = single.clone();
            single.decor_mut().clear();
            single
        }
    }
}

pub fn number_in(value: &Value) -> Option<f64> {
    value
        .as_float()
        .or(value.as_integer().map(|whole| whole as f64))
}

/// Whether they mean the same, however they are spelt.
pub fn same(a: Option<&Value>, b: Option<&Value>) -> bool {
    let (Some(a), Some(b)) = (a, b) else {
        return a.is_none() && b.is_none();
    };
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(Some(a), Some(b)))
        }
        (Value::InlineTable(a), Value::InlineTable(b)) => {
            a.len() == b.len() && a.iter().all(|(name, a)| same(Some(a), b.get(name)))
        }
        _ => {
            let meaning = |value: &Value| (number_in(value), value.as_bool());
            meaning(a) == meaning(b) && a.as_str() == b.as_str()
        }
    }
}

/// One number stands alone, and a whole one has no point.
pub fn value_of_numbers(numbers: &[f64]) -> Value {
    let one = |&number: &f64| match number.fract() == 0.0 && number.abs() < 1e15 {
        true => Value::from(number as i64),
        false => Value::from(number),
    };
    match numbers {
        [number] => one(number),
        _ => Array::from_iter(numbers.iter().map(one)).into(),
    }
}

/// By way of its shortest digits, so that 0.1 does not become 0.10000000149.
pub fn widened(number: f32) -> f64 {
    number.to_string().parse().unwrap_or_default()
}
