#ifndef CASE
#define CASE __device__
#endif

using Word = unsigned long long;

struct Row {
  Word* next;

  template <class Value>
  PTX_FUNCTION void get(Value& value) { value = *reinterpret_cast<Value*>(next++); }
  PTX_FUNCTION void get(bool& value) { value = unsigned(*next++) != 0; }
  PTX_FUNCTION void get(ptx::B128& value) { get(value.low), get(value.high); }
  template <class Element, int count>
  PTX_FUNCTION void get(ptx::Array<Element, count>& array) {
#pragma unroll
    for (int index = 0; index < count; index++) get(array[index]);
  }

  template <class Value>
  PTX_FUNCTION void put(Value value) { *reinterpret_cast<Value*>(next++) = value; }
  PTX_FUNCTION void put(ptx::B128 value) { put(value.low), put(value.high); }
  template <class Element, int count>
  PTX_FUNCTION void put(ptx::Array<Element, count> array) {
#pragma unroll
    for (int index = 0; index < count; index++) put(array[index]);
  }
  template <class First, class Second>
  PTX_FUNCTION void put(ptx::Results2<First, Second> all) { put(all.first), put(all.second); }
  template <class First, class Second, class Third>
  PTX_FUNCTION void put(ptx::Results3<First, Second, Third> all) { put(all.first), put(all.second), put(all.third); }
  template <class Results>
  PTX_FUNCTION void put(ptx::Pending<Results> pending) { put(pending.wait()); }

  template <class Value>
  PTX_FUNCTION Value take() {
    Value value;
    get(value);
    return value;
  }
};

// Its constructor takes the arguments in braces, which fixes the order in which they are read.
template <auto function>
struct Call {
  template <class... Arguments>
  PTX_FUNCTION Call(Row& row, Arguments... arguments) {
    if constexpr (ptx::detail::is_same<decltype(function(arguments...)), void>) function(arguments...);
    else row.put(function(arguments...));
  }

  template <class Element, int count, class... Arguments>
  PTX_FUNCTION Call(Row& row, ptx::Accumulator<Element, count>* sums, Arguments... arguments) {
    asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
    function(*sums, arguments...);
    asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory");
    row.put(sums->wait());
  }
};

template <auto function, class Result, class... Parameters>
PTX_FUNCTION void call(Row row, Result (*)(Parameters...)) {
  Call<function>{row, row.take<Parameters>()...};
}

template <auto function, class Element, int count, class... Parameters>
PTX_FUNCTION void call(Row row, void (*)(ptx::Accumulator<Element, count>&, Parameters...)) {
  ptx::Accumulator<Element, count> sums(row.take<ptx::Array<Element, count>>());
  Call<function>{row, &sums, row.take<Parameters>()...};
}

template <auto function>
PTX_FUNCTION void run(Word* row) {
  call<function>(Row{row}, decltype(function)(nullptr));
}
