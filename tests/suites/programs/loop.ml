(* A hot loop of integers, floats, balanced trees and exceptions, with work for the collector. *)
module Counts = Map.Make (Int)

let rec loop i hash sum counts =
  if i = 300_000 then (hash, sum, counts)
  else
    let hash = ((hash lxor (hash lsr 29)) * 0x2545f4914f6cdd1d) + i in
    let key = (hash lsr 20) mod 5003 in
    let seen = try Counts.find key counts with Not_found -> 0 in
    loop (i + 1) hash (sum +. (sqrt (float key) /. float (seen + 1))) (Counts.add key (seen + 1) counts)

let () =
  let hash, sum, counts = loop 0 1 0. Counts.empty in
  Printf.printf "%x %h %d\n" hash sum (Counts.cardinal counts)
