//! The notation for tables.

/// Defines a group of rows as `ROWS`, and their meanings as `semantics`.
///
/// A row is a timing [`Class`](crate::Class), a [`Pattern`](crate::table::Pattern), the syntax, and a
/// call. An argument in letters is that field, as whatever [`FromField`](crate::FromField) type the
/// function takes, and a call works one out from fields; any other goes in braces. `if` rules out
/// reserved encodings. Rows may share words only where the one with more fixed bits says `overrides`.
///
/// In the syntax, `{kind:a,b}` prints fields `a` and `b` as that
/// [`OperandKind`](crate::table::OperandKind), and `{add|sub:o}` chooses by the value of `o`.
///
/// A function named after the guest is given each word before its fields are read. That lets a copy
/// of a row, with a pattern that has some bits elsewhere, keep the row's guard and meaning.
///
/// ```text
/// instructions! { Mips;
///     Alu "001001 sssss ttttt iiiiiiiiiiiiiiii" "addiu {r:t}, {r:s}, {i:i}" => addiu(t, s, i);
///     Alu "000000 sssss ttttt ddddd 00000 100100" "and {r:d}, {r:s}, {r:t}" => logic({Binary::And}, d, s, t);
///     Alu "011111 sssss ttttt mmmmm lllll 000100" "ins {r:t}, {r:s}, {u:l}, {size:m,l}" if ordered(l, m)
///         => ins(t, s, l, m);
///     Nop overrides "000000 00000 00000 00000 00011 000000" "ehb" => nop();
/// }
/// ```
#[macro_export]
macro_rules! instructions {
    ($guest:ty; $($rows:tt)*) => { $crate::instructions! { $guest, _; $($rows)* } };
    ($guest:ty, $adapt:tt; $(
        $class:ident $($overrides:ident)? $pattern:literal $syntax:literal
        $(if $guard:ident $guard_arguments:tt)? => $function:ident($($argument:tt $(($($inner:tt),*))?),*);
    )*) => {
        pub(crate) const ROWS: &[$crate::table::Row] = &[$($crate::table::Row {
            form: $crate::form!($adapt $pattern $syntax $($guard $guard_arguments)?),
            class: $crate::Class::$class,
            overrides: $crate::form!(@flag $($overrides)?),
        }),*];

        pub(crate) fn semantics<E: $crate::Ops<Guest = $guest>>() -> Vec<$crate::Semantics<E>> {
            vec![$(|e, _word| $function(e, $($crate::form!(@argument $adapt $pattern _word $argument $(($($inner),*))?)),*)),*]
        }
    };
}

/// Defines `ALIASES`: other spellings, each a pattern, a syntax and perhaps an `if`. The assembler
/// gives the bits that the syntax does not mention the lowest values that make an instruction.
#[macro_export]
macro_rules! aliases {
    ($adapt:tt: $($pattern:literal $syntax:literal $(if $guard:ident $guard_arguments:tt)?;)*) => {
        pub(crate) const ALIASES: &[$crate::table::Form] =
            &[$($crate::form!($adapt $pattern $syntax $($guard $guard_arguments)?)),*];
    };
    ($($forms:tt)*) => { $crate::aliases! { _: $($forms)* } };
}

/// Joins the groups of the listed modules into `rows()` and `semantics()`, in the same order.
#[macro_export]
macro_rules! instruction_groups {
    ($guest:ty; $($($module:ident)::+),* $(,)?) => {
        pub(crate) fn rows() -> Vec<$crate::table::Row> {
            [$($($module)::+::ROWS),*].concat()
        }

        pub(crate) fn semantics<E: $crate::Ops<Guest = $guest>>() -> Vec<$crate::Semantics<E>> {
            [$($($module)::+::semantics()),*].concat()
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! form {
    (@flag) => { false };
    (@flag overrides) => { true };
    (@word _ $word:ident) => { $word };
    (@word $adapt:ident $word:ident) => { $adapt($word) };
    (@argument $adapt:tt $pattern:literal $word:ident $field:ident) => {
        $crate::FromField::from_field(
            const { $crate::table::Pattern::new($pattern).field(stringify!($field)) }
                .extract($crate::form!(@word $adapt $word)),
        )
    };
    (@argument $adapt:tt $pattern:literal $word:ident $function:ident($($argument:tt),*)) => {
        $function($($crate::form!(@argument $adapt $pattern $word $argument)),*)
    };
    (@argument $adapt:tt $pattern:literal $word:ident { $value:expr }) => { $value };
    ($adapt:tt $pattern:literal $syntax:literal) => {
        $crate::table::Form { pattern: $crate::table::Pattern::new($pattern), syntax: $syntax, guard: None }
    };
    ($adapt:tt $pattern:literal $syntax:literal $guard:ident($($argument:tt),*)) => {
        $crate::table::Form {
            guard: Some(|word| $guard($($crate::form!(@argument $adapt $pattern word $argument)),*)),
            ..$crate::form!($adapt $pattern $syntax)
        }
    };
}
