//! What a person has on their machine: files, variables and flags. In each, `~` stands for their home.

use crate::cluster::*;

#[derive(Clone, Default)]
pub struct Setup {
    /// The content of `~/.kube/config`. Its first cluster, user and context are the current ones.
    pub kubeconfig: Option<Value>,
    pub files: Vec<(String, String)>,
    pub variables: Vec<(String, String)>,
    pub flags: Vec<String>,
    pub is_in_pod: bool,
    /// How often unmoor is to run the exec plugin.
    pub plugin_runs: usize,
}

#[derive(Debug)]
pub enum Expected {
    /// Who arrives, in which namespace and by which way.
    Reaches(String),
    /// What unmoor says, on as many lines as this has.
    Fails(&'static str),
}

impl Setup {
    pub fn top(self, change: Value) -> Setup {
        self.merge("", change)
    }

    pub fn cluster(self, change: Value) -> Setup {
        self.merge("/clusters/0/cluster", change)
    }

    pub fn context(self, change: Value) -> Setup {
        self.merge("/contexts/0/context", change)
    }

    /// Replaces the user.
    pub fn user(mut self, user: Value) -> Setup {
        self.kubeconfig.as_mut().unwrap()["users"][0]["user"] = user;
        self
    }

    fn merge(mut self, pointer: &str, change: Value) -> Setup {
        let part = self.kubeconfig.as_mut().unwrap().pointer_mut(pointer).unwrap();
        *part = with(part.take(), change);
        self
    }

    pub fn text(self) -> String {
        self.kubeconfig.unwrap().to_string()
    }

    pub fn without_file(self) -> Setup {
        Setup { kubeconfig: None, ..self }
    }

    pub fn in_pod(self) -> Setup {
        Setup { is_in_pod: true, ..self }
    }

    pub fn plugin_runs(self, plugin_runs: usize) -> Setup {
        Setup { plugin_runs, ..self }
    }

    pub fn file(mut self, name: &str, content: &str) -> Setup {
        self.files.push((name.to_owned(), content.to_owned()));
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Setup {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn flags(mut self, words: &str) -> Setup {
        self.flags.extend(words.split(' ').map(str::to_owned));
        self
    }
}
