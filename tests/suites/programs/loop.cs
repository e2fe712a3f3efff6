// A hot loop of integers, doubles, allocation, and faults that the runtime turns into exceptions.
using System;

class Loop {
    class Link {
        public ulong Value;
        public Link Next;
    }

    static void Main() {
        ulong hash = 1;
        double sum = 0;
        int caught = 0;
        Link list = null;
        for (int i = 0; i < 2000000; i++) {
            hash = (hash ^ (hash >> 29)) * 0xbf58476d1ce4e5b9 + (ulong)i;
            sum += Math.Sqrt(hash % 1000) / (1 + (i & 7));
            list = new Link { Value = hash, Next = i % 20000 == 0 ? null : list };
            try {
                hash += list.Next.Value >> 60;
            } catch (NullReferenceException) {
                caught++;
            }
        }
        Console.WriteLine("{0:x} {1:R} {2}", hash, sum, caught);
    }
}
