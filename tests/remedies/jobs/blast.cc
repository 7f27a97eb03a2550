// The least that AMReX's Amr class can drive: a field that grows at each step, and particles that stay where they are.
#include <AMReX_Amr.H>
#include <AMReX_AmrLevel.H>
#include <AMReX_Interpolater.H>
#include <AMReX_LevelBld.H>
#include <AMReX_Particles.H>

using namespace amrex;

extern "C" void amrex_probinit(const int*, const int*, const int*, const Real*, const Real*) {}

struct Level : AmrLevel {
    Level() = default;
    Level(Amr& amr, int level, const Geometry& geometry, const BoxArray& boxes, const DistributionMapping& owners,
          Real time)
        : AmrLevel(amr, level, geometry, boxes, owners, time) {}

    static void set_up() {
        desc_lst.addDescriptor(0, IndexType::TheCellType(), StateDescriptor::Point, 0, 1, &cell_cons_interp);
        const int periodic[]{BCType::int_dir, BCType::int_dir, BCType::int_dir};
        desc_lst.setComponent(0, 0, "density", BCRec(periodic, periodic), StateDescriptor::BndryFunc(no_boundary));
    }
    static void clean_up() { desc_lst.clear(); }
    static void no_boundary(const Box&, FArrayBox&, int, int, const Geometry&, Real, const Vector<BCRec>&, int, int) {}

    void initData() override {
        for (MFIter box(get_new_data(0)); box.isValid(); ++box) {
            const auto density = get_new_data(0).array(box);
            LoopOnCpu(box.validbox(), [&](int i, int j, int k) { density(i, j, k) = i + 100 * j + 10000 * k; });
        }
    }
    Real advance(Real, Real dt, int, int) override {
        get_new_data(0).mult(1.5);
        return dt;
    }
    void computeInitialDt(int, int, Vector<int>&, const Vector<IntVect>&, Vector<Real>& dt, Real) override {
        dt[0] = 1;
    }
    void computeNewDt(int, int, Vector<int>&, const Vector<IntVect>&, Vector<Real>&, Vector<Real>&, Real,
                      int) override {}
    void init(AmrLevel&) override {}
    void init() override {}
    void post_timestep(int) override {}
    void post_regrid(int, int) override {}
    void post_init(Real) override {}
    void errorEst(TagBoxArray&, int, int, Real, int, int) override {}
};

struct Builder : LevelBld {
    void variableSetUp() override { Level::set_up(); }
    void variableCleanUp() override { Level::clean_up(); }
    AmrLevel* operator()() override { return new Level; }
    AmrLevel* operator()(Amr& amr, int level, const Geometry& geometry, const BoxArray& boxes,
                         const DistributionMapping& owners, Real time) override {
        return new Level(amr, level, geometry, boxes, owners, time);
    }
};

int main(int argc, char** argv) {
    Initialize(argc, argv);
    {
        Builder builder;
        Amr amr(&builder);
        amr.init(0, -1);
        while (amr.levelSteps(0) < 4) {
            amr.coarseTimeStep(-1);
        }
        ParticleContainer<1> particles(amr.Geom(0), amr.DistributionMap(0), amr.boxArray(0));
        particles.InitRandom(20000, 7, {{1.0}, {}, {}, {}});
        particles.Checkpoint("particles", "dust");
    }
    Finalize();
}
