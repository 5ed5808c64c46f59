//! Finds texture maps, and reads each once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::journal::Inputs;
use crate::builtins::{Map, Maps};
use crate::formats::read_picture;
use crate::lock::locked;

pub struct MapFiles {
    folders: Vec<PathBuf>,
    opened: Mutex<BTreeMap<String, Result<Arc<Map>, String>>>,
    inputs: Inputs,
}

impl MapFiles {
    pub fn new(folders: Vec<PathBuf>, inputs: Inputs) -> Self {
        Self {
            folders,
            opened: Mutex::default(),
            inputs,
        }
    }

    fn read(&self, name: &str) -> Result<Arc<Map>, String> {
        let portable = name.replace('\\', "/");
        let spellings = [
            portable.as_str(),
            portable.rsplit('/').next().unwrap_or_default(),
        ];
        let candidates: Vec<_> = spellings
            .iter()
            .flat_map(|name| self.folders.iter().map(move |folder| folder.join(name)))
            .collect();
        let Some(path) = candidates.iter().find(|path| path.is_file()) else {
            locked(&self.inputs).extend(candidates);
            let is_renderers_own =
                ["tex", "tx", "env", "tdl"].contains(&&*crate::files::extension(Path::new(name)));
            let hint = if is_renderers_own {
                "; name the picture that it was made from"
            } else {
                ""
            };
            return Err(format!(
                "the map \"{name}\" is not beside the shot or the shader, nor on the `-I` path{hint}"
            ));
        };
        locked(&self.inputs).insert(path.clone());
        let texels = read_picture(path).map_err(|error| error.to_string())?;
        Ok(Arc::new(Map::new(texels)))
    }
}

impl Maps for MapFiles {
    fn open(&self, name: &str) -> Result<Arc<Map>, String> {
        locked(&self.opened)
            .entry(name.to_owned())
            .or_insert_with(|| self.read(name))
            .clone()
    }
}
